//! Seeded logs follow the joint law.

use perf_models::Joint;
use perf_models::law::Categorical;

const MASSES: [[f64; 3]; 3] = [[0.2, 0.0, 0.8], [0.5, 0.25, 0.25], [0.1, 0.6, 0.3]];
const WEIGHTS: [f64; 3] = [0.3, 0.0, 0.7];

fn joint() -> Joint<Categorical> {
    let laws = MASSES.map(|masses| Categorical::new(masses).unwrap());
    Joint::new(WEIGHTS.to_vec(), laws.to_vec()).unwrap()
}

#[test]
fn each_count_is_within_four_standard_errors_and_the_impossible_never_happens() {
    let rows = 100_000;
    let mut counts = [[0.0; 3]; 3];
    for draw in joint().draws(1).take(rows) {
        counts[draw.action][draw.outcome] += 1.0;
    }
    for (action, class) in (0..9).map(|code| (code / 3, code % 3)) {
        let p = WEIGHTS[action] * MASSES[action][class];
        let expected = rows as f64 * p;
        assert!((counts[action][class] - expected).abs() <= 4.0 * (expected * (1.0 - p)).sqrt());
    }
}

#[test]
fn a_seed_fixes_the_log() {
    let log = |seed| joint().draws(seed).take(50).collect::<Vec<_>>();
    assert_eq!(log(3), log(3));
    assert_ne!(log(3), log(4));
}
