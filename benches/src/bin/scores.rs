//! Our side of the classical scores: the mean loss over all rows.

use anyhow::bail;
use ndarray::ArrayD;
use perf_benches::Case;
use perf_scoring::batch::{self, Forecasts};

fn main() -> anyhow::Result<()> {
    let case = Case::from_args()?;
    let array = |name| case.array::<f64, _>(name);
    let obs: &ArrayD<f64> = &array("obs")?;
    macro_rules! time {
        ($rule:ident($($setting:expr)?), $family:ident { $($field:ident),* $(; $absent:ident)? }) => {{
            $(let $field: ArrayD<f64> = array(stringify!($field))?;)*
            case.time(|| {
                let forecasts = Forecasts::$family { $($field: (&$field).into(),)* $($absent: None)? };
                batch::$rule(obs, forecasts $(, $setting)?)?.mean()
            })
        }};
    }
    match case.name() {
        "brier" => time!(brier(), Bernoulli { p }),
        "log" => time!(log(), Bernoulli { p }),
        "categorical brier" => time!(brier(), Categorical { probs }),
        "rps" => time!(rps(), Categorical { probs }),
        "normal" => time!(crps(false), Normal { loc, scale }),
        "gamma" => time!(crps(false), Gamma { shape, rate }),
        "negative binomial" => time!(crps(false), NegativeBinomial { size, prob }),
        "ensemble" => time!(crps(false), Ensemble { members; weights }),
        "energy" => time!(energy(false), Ensemble { members; weights }),
        "variogram" => time!(variogram(0.5), Ensemble { members; weights }),
        "wis" => time!(wis(), Quantiles { levels, values }),
        other => bail!("no case is called {other}"),
    }
}
