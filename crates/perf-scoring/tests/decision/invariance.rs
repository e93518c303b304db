//! The Cochran–Mantel–Haenszel test.

use perf_scoring::decision::{Invariance, Observed, Relabel, Row, Untestable};

use crate::{assert_close, through_json, times};

/// Admitted and rejected men, then women, by department: Bickel, Hammel and O'Connell (1975).
const BERKELEY: [[[u64; 2]; 2]; 6] = [
    [[512, 313], [89, 19]],
    [[353, 207], [17, 8]],
    [[120, 205], [202, 391]],
    [[138, 279], [131, 244]],
    [[53, 138], [94, 299]],
    [[22, 351], [24, 317]],
];

fn of<const V: usize, const C: usize>(
    strata: &[[[u64; C]; V]],
    outcome: impl Fn(u32) -> Observed,
) -> Invariance {
    let mut invariance = Invariance::default();
    for (group, versions) in (0..).zip(strata) {
        for (version, classes) in (0..).zip(versions) {
            for (class, &count) in (0..).zip(classes).filter(|cell| *cell.1 > 0) {
                invariance
                    .observe(
                        Row {
                            group,
                            ..times(count)
                        },
                        version,
                        outcome(class),
                    )
                    .unwrap();
            }
        }
    }
    invariance
}

#[test]
fn it_agrees_with_statsmodels() {
    // StratifiedTable(tables).test_null_odds(correction=False)
    let as_real = |class| Observed::Real(1e6 + 3.0 * f64::from(class));
    for invariance in [of(&BERKELEY, Observed::Class), of(&BERKELEY, as_real)] {
        let test = invariance.test().unwrap();
        assert_eq!(test.degrees_of_freedom, 1);
        assert_close(test.statistic, 1.524606660, 1e-7);
        assert_close(test.p_value, 0.216923697, 1e-7);
    }
}

#[test]
fn one_stratum_gives_pearson_and_the_analysis_of_variance() {
    let table = [[30, 20, 10], [20, 20, 20], [10, 20, 30]];
    // Every expected count is 20, so Pearson's statistic is 4 × 100 / 20.
    let classes = of(&[table], Observed::Class).test().unwrap();
    assert_eq!(classes.degrees_of_freedom, 4);
    assert_close(classes.statistic, 20.0 * 179.0 / 180.0, 1e-10);
    // (n − 1) R², with means of 2/3, 1 and 4/3 and a total sum of squares of 120.
    let real = of(&[table], |class| Observed::Real(class.into()))
        .test()
        .unwrap();
    assert_eq!(real.degrees_of_freedom, 2);
    assert_close(real.statistic, 179.0 * (120.0 / 9.0) / 120.0, 1e-10);
}

#[test]
fn versions_that_differ_only_in_their_actions_pass() {
    let test = of(
        &[[[90, 810], [10, 90]], [[80, 20], [720, 180]]],
        Observed::Class,
    )
    .test();
    assert_close(test.unwrap().statistic, 0.0, 1e-20);
}

#[test]
fn what_cannot_be_tested_says_why() {
    let reason = |invariance: Invariance| invariance.test().unwrap_err();
    assert_eq!(
        reason(of(&[[[50, 50]]], Observed::Class)),
        Untestable::OneVersion
    );
    assert_eq!(
        reason(of(&[[[500, 2], [500, 0]]], Observed::Class)),
        Untestable::TooLittleData
    );
    let apart = [[[50, 50], [0, 0]], [[0, 0], [10, 90]]];
    assert_eq!(
        reason(of(&apart, Observed::Class)),
        Untestable::TooLittleData
    );
    assert_eq!(
        reason(of(&[[[9; 2]; 501]], Observed::Class)),
        Untestable::TooManyContrasts
    );
    for row in [
        Row {
            weight: 2.0,
            ..Row::action(0)
        },
        Row {
            cluster: Some(0),
            ..Row::action(0)
        },
    ] {
        let mut invariance = of(&BERKELEY, Observed::Class);
        invariance.observe(row, 0, Observed::Class(0)).unwrap();
        assert_eq!(reason(invariance), Untestable::WeightsOrClusters);
    }
}

#[test]
fn merging_by_label_equals_one_pass() {
    let swapped: Vec<_> = BERKELEY[2..]
        .iter()
        .map(|&[men, women]| [women, men])
        .collect();
    let mut merged = of(&BERKELEY[..2], Observed::Class);
    let ids = Relabel {
        groups: &[2, 3, 4, 5],
        versions: &[1, 0],
        ..Relabel::default()
    };
    merged
        .merge(&through_json(&of(&swapped, Observed::Class)), &ids)
        .unwrap();
    assert_eq!(merged, of(&BERKELEY, Observed::Class));
}
