//! Our side of the fit suite.

use anyhow::{Result, bail};
use ndarray::{Array1, Array2};
use perf_benches::Case;
use perf_models::seeded;
use perf_scoring::rule::Log;
use perf_train::environment::Strategic;
use perf_train::family::{Logistic, Slopes};
use perf_train::{Data, Ending, Member, Predictor, Retraining, Trainer, retrain_once};

/// The columns that credit applicants can change.
const STRATEGIC: [usize; 3] = [0, 5, 7];

fn main() -> Result<()> {
    let case = Case::from_args()?;
    let (x, y): (Array2<f64>, Array1<f64>) = (case.array("x")?, case.array("y")?);
    let y = y.to_vec();
    let mut trainer =
        Trainer::new(Logistic::new(Slopes::Marginal), Log).ridge(case.setting("ridge")?);
    if case.setting("penalise_intercept")? {
        trainer = trainer.penalise_intercepts();
    }
    let fit = || {
        trainer
            .fit(&Data::new(&y)?.with_features(x.view())?)
            .map(|fit| fit.member)
    };
    if case.name() == "fit" {
        return case.time(|| fit().map(|member| member.parameters()));
    }

    let epsilon: f64 = case.setting("epsilon")?;
    // Applicants change whole columns, so both sides keep the columns together.
    let by_column = x.t().as_standard_layout().into_owned().reversed_axes();
    let rows = Data::new(y.clone())?.with_features(by_column)?;
    let applicants = Strategic::new(rows, |deployed: &Member<Logistic>, original, mut moved| {
        let slopes = deployed.coefficients(0, 0)?.slopes;
        for column in STRATEGIC {
            let shift = epsilon * slopes[column];
            (moved.column_mut(column))
                .zip_mut_with(&original.column(column), |to, from| *to = from - shift);
        }
        Ok(())
    });
    let rounds: usize = case.setting("rounds")?;
    match case.name() {
        "rounds" => case.time(|| {
            let step = |member, _| {
                retrain_once(&applicants, &trainer, &member, &mut seeded(0))
                    .map(|next| next.predictor)
            };
            (0..rounds)
                .try_fold(fit()?, step)
                .map(|member| member.parameters())
        }),
        "loop" => case.time(|| {
            let first = fit()?;
            let run = Retraining::new(Log).rounds(rounds).tolerance(1e-8).run(
                &applicants,
                &trainer,
                first.clone(),
            )?;
            let stable_after = if let Ending::Stable { after } = run.ending {
                Some(after)
            } else {
                None
            };
            anyhow::Ok((first.parameters(), run.last.parameters(), stable_after))
        }),
        other => bail!("no case is called {other}"),
    }
}
