//! Small decision problems in exact rationals: every one on a coarse grid, and seeded larger ones.

use anyhow::{Result, bail, ensure};
use perf_models::law::{Bernoulli, Categorical, Finite};
use perf_models::{Conditional, Exact, Field, Payoffs, SeededRng, seeded};
use rand::Rng;

/// A response and a utility, with the reports to try on them. The first report is the truth.
#[derive(Debug)]
pub struct Case<L> {
    pub truth: Conditional<L>,
    pub utility: Payoffs<Exact>,
    pub reports: Vec<Conditional<L>>,
}

/// Whether a case bears a statement out, or `None` if it does not meet the assumptions.
pub type Test<L> = fn(&Case<L>) -> Result<Option<bool>>;

/// Checks that no binary or categorical case breaks the statement.
pub fn always(
    binary: Test<Bernoulli<Exact>>,
    categorical: Test<Categorical<Exact>>,
) -> Result<u64> {
    fn all<L: Finite<Real = Exact>>(classes: usize, test: Test<L>) -> Result<u64> {
        let mut tried = 0;
        for case in cases::<L>(classes)? {
            let holds = test(&case)?;
            ensure!(holds != Some(false), "broken by {}", case.describe());
            tried += u64::from(holds.is_some());
        }
        ensure!(
            tried > 0,
            "no case with {classes} classes meets the assumptions"
        );
        Ok(tried)
    }
    Ok(all(2, binary)? + all(3, categorical)?)
}

/// Checks that some binary case breaks the statement, and some categorical one does.
pub fn sometimes(
    binary: Test<Bernoulli<Exact>>,
    categorical: Test<Categorical<Exact>>,
) -> Result<u64> {
    fn first<L: Finite<Real = Exact>>(classes: usize, test: Test<L>) -> Result<u64> {
        for (tried, case) in (1..).zip(cases::<L>(classes)?) {
            if test(&case)? == Some(false) {
                return Ok(tried);
            }
        }
        bail!("no counter-example with {classes} classes was found")
    }
    Ok(first(2, binary)? + first(3, categorical)?)
}

/// Every law whose masses are multiples of 1/`parts`.
pub fn grid<L: Finite>(classes: usize, parts: i64) -> Result<Vec<L>> {
    let digits =
        |code: i64| (0..classes as u32).map(move |at| code / (parts + 1).pow(at) % (parts + 1));
    let laws = (0..(parts + 1).pow(classes as u32))
        .filter(|&code| digits(code).sum::<i64>() == parts)
        .map(|code| {
            L::from_masses(
                digits(code)
                    .map(|part| L::Real::ratio(part, parts))
                    .collect(),
            )
        });
    Ok(laws.collect::<Result<_, _>>()?)
}

/// A law whose masses are in proportion to random whole numbers, of which some may be 0.
pub fn random_law<L: Finite>(classes: usize, rng: &mut SeededRng) -> Result<L> {
    let mut parts: Vec<i64> = (0..classes).map(|_| rng.random_range(0..9)).collect();
    parts[rng.random_range(0..classes)] += 1;
    let total = parts.iter().sum();
    Ok(L::from_masses(
        parts
            .iter()
            .map(|&part| L::Real::ratio(part, total))
            .collect(),
    )?)
}

/// The law that is sure of one class.
pub fn sure<L: Finite>(class: usize, classes: usize) -> perf_models::Result<L> {
    L::from_masses(
        (0..classes)
            .map(|k| L::Real::count(usize::from(k == class)))
            .collect(),
    )
}

fn cases<L: Finite<Real = Exact>>(classes: usize) -> Result<Vec<Case<L>>> {
    let mut cases = exhaustive(classes)?;
    let rng = &mut seeded(classes as u64);
    for round in 0..45 {
        let classes = if classes == 2 { 2 } else { 3 + round % 2 };
        cases.push(random(2 + round % 3, classes, rng)?);
    }
    Ok(cases)
}

/// Two actions, with every truth and every report on a grid.
fn exhaustive<L: Finite<Real = Exact>>(classes: usize) -> Result<Vec<Case<L>>> {
    let laws = grid::<L>(classes, if classes == 2 { 4 } else { 2 })?;
    let pairs = (laws.iter()).flat_map(|a| {
        laws.iter()
            .map(|b| Conditional::new([a.clone(), b.clone()]))
    });
    let pairs: Vec<Conditional<L>> = pairs.collect::<Result<_, _>>()?;

    let rising: Vec<Exact> = (0..classes)
        .map(|k| Exact::ratio(k as i64, classes as i64 - 1))
        .collect();
    let mut rivals = vec![rising.clone()];
    if classes == 2 {
        rivals.extend([
            vec![Exact::ratio(1, 2); 2],
            vec![Exact::ratio(2, 3), Exact::integer(0)],
        ]);
    }
    let mut cases = Vec::new();
    for rival in rivals {
        let utility = Payoffs::new(vec![rising.clone(), rival])?;
        cases.extend(pairs.iter().map(|truth| Case {
            truth: truth.clone(),
            utility: utility.clone(),
            reports: [std::slice::from_ref(truth), &pairs].concat(),
        }));
    }
    Ok(cases)
}

fn random<L: Finite<Real = Exact>>(
    actions: usize,
    classes: usize,
    rng: &mut SeededRng,
) -> Result<Case<L>> {
    let laws = (0..actions).map(|_| random_law(classes, rng));
    let truth = Conditional::<L>::new(laws.collect::<Result<Vec<_>>>()?)?;
    let mut row = |_| {
        (0..classes)
            .map(|_| Exact::ratio(rng.random_range(0..=6), 6))
            .collect()
    };
    let utility = Payoffs::new((0..actions).map(&mut row).collect())?;

    let mut reports = vec![truth.clone()];
    for action in 0..actions {
        // The most tempting lie is right about one action, and runs down all the others.
        let mut steering = truth.laws().to_vec();
        for rival in (0..actions).filter(|&rival| rival != action) {
            let worst = (0..classes).min_by_key(|&class| &utility.rows()[rival][class]);
            steering[rival] = sure(worst.unwrap_or(0), classes)?;
        }
        reports.push(Conditional::new(steering)?);
        for _ in 0..4 {
            let mut laws = truth.laws().to_vec();
            for (other, law) in laws.iter_mut().enumerate() {
                if other == action || rng.random_ratio(1, 3) {
                    *law = random_law(classes, rng)?;
                }
            }
            reports.push(Conditional::new(laws)?);
        }
    }
    Ok(Case {
        truth,
        utility,
        reports,
    })
}

impl<L: Finite<Real = Exact>> Case<L> {
    fn describe(&self) -> String {
        let list = |row: Vec<Exact>| {
            row.iter()
                .map(Exact::to_string)
                .collect::<Vec<_>>()
                .join(" ")
        };
        let truth = self
            .truth
            .laws()
            .iter()
            .map(|law| list(law.masses().collect()));
        let utility = self.utility.rows().iter().cloned().map(list);
        let (truth, utility): (Vec<_>, Vec<_>) = truth.zip(utility).unzip();
        format!("truth {truth:?} with utility {utility:?}")
    }
}
