//! `performative demo`.

use crate::support::Sandbox;

#[test]
fn each_measure_misses_what_the_story_says_it_does() {
    for seed in 0..3 {
        let found = Sandbox::new()
            .run(&format!("demo --json --seed {seed}"))
            .json();
        let [honest, blind, retrained] =
            ["honest", "blind", "retrained"].map(|name| &found[name]["audit"]);
        let number =
            |audit: &serde_json::Value, path: &str| audit.pointer(path).unwrap().as_f64().unwrap();
        // Four standard errors of a rate among 64,000 customers.
        let near = |found: f64, wanted: f64| {
            assert!((found - wanted).abs() < 0.0062, "{found} is not {wanted}")
        };

        assert_eq!(
            [honest, blind, retrained].map(|audit| &audit["verdict"]),
            ["pass", "fail", "pass"]
        );
        near(number(honest, "/classical/loss"), 0.183 * 0.817);
        near(
            number(blind, "/classical/loss"),
            0.106 * 0.894 + 0.077 * 0.077,
        );
        near(number(blind, "/divergence/estimate").sqrt(), 0.077);
        near(number(honest, "/utility/realised/estimate"), 0.183 - 0.02);
        near(number(retrained, "/utility/realised/estimate"), 0.106);
        assert_eq!(
            found["retrained"]["forecast"][0],
            blind["overall"][0]["observed"]
        );
    }
}

#[test]
fn it_fits_one_screen() {
    assert!(Sandbox::new().run("demo").success().lines().count() <= 24);
}
