//! Charts keep users' text as text, and survive any numbers.

use super::series::clipped;
use super::*;

const AWKWARD: [f64; 11] = [
    0.0,
    1.0,
    1.0 + f64::EPSILON,
    -1.0,
    5e-324,
    1e300,
    f64::MAX,
    f64::MIN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

fn everything(axis: &Axis, label: &str, a: f64, b: f64) -> [String; 2] {
    let mut plot = Plot::new(axis.clone(), axis.clone());
    plot.heat(Heat::new(
        axis.clone(),
        [a, b],
        [b, a],
        vec![vec![a, b], vec![], vec![b]],
    ))
    .add(Series::line([(a, b), (b, a), (a, a)]).dashed().label(label))
    .add(Series::intervals([(a, b, a, b)]))
    .add(Series::horizontal(a))
    .add(Series::vertical(b))
    .add(Series::diagonal())
    .add(Series::text((a, b), label));
    let mut rows = Rows::new(axis.clone());
    rows.key(label, Colour::PALE)
        .bar(label, a, Colour::INK)
        .stack(label, [a, b, a])
        .interval(label, a, b, a, Colour::INK)
        .reference(b, label);
    [plot.to_svg(), rows.to_svg()]
}

#[test]
fn any_numbers_give_a_small_well_formed_drawing() {
    for (a, b) in AWKWARD.into_iter().flat_map(|a| AWKWARD.map(|b| (a, b))) {
        let plain = Axis::new("x");
        let fixed = plain.clone().range(a, b);
        for axis in [
            plain.clone().log(),
            plain,
            fixed.clone().log(),
            fixed.percent(),
        ] {
            for svg in everything(&axis, "label", a, b) {
                assert!(svg.ends_with("</svg>\n") && svg.len() < 100_000, "{a} {b}");
                assert!(
                    !svg.contains("NaN") && !svg.contains("width=\"-"),
                    "{a} {b}"
                );
            }
        }
    }
}

#[test]
fn labels_stay_text() {
    let label = "<b>&\u{1b}";
    for svg in everything(&Axis::new(label), label, 0.0, 1.0) {
        assert!(svg.contains(r"&lt;b&gt;&amp;\u{1b}"));
        assert!(!svg.contains("<b>") && !svg.contains('\u{1b}'));
    }
}

#[test]
fn ticks_fall_on_round_values() {
    let labels = |axis: Axis| {
        let ticks = axis.scale(std::iter::empty(), &[]).ticks(6);
        ticks
            .into_iter()
            .map(|tick| tick.1)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let axis = || Axis::new("");
    assert_eq!(labels(axis().range(0.0, 1.0)), "0 0.2 0.4 0.6 0.8 1");
    assert_eq!(
        labels(axis().range(-0.12, 0.31).percent()),
        "-10% 0% 10% 20% 30%"
    );
    assert_eq!(labels(axis().range(0.0, 2.0).whole()), "0 1 2");
    assert_eq!(labels(axis().range(2.0, 100.0).log()), "2 5 10 20 50 100");
    assert_eq!(labels(axis().range(1.0, 1e3).log()), "1 10 100 1,000");
}

#[test]
fn lines_stop_at_the_frame_and_break_at_nan() {
    let line = [
        (0.0, 0.0),
        (0.5, 2.0),
        (1.0, 0.0),
        (f64::NAN, 0.0),
        (0.5, 0.5),
    ];
    let pieces = [[(0.0, 0.0), (0.25, 1.0)], [(0.75, 1.0), (1.0, 0.0)]];
    assert_eq!(clipped(&line), pieces);
}

#[test]
fn rows_past_the_cap_are_counted() {
    let mut rows = Rows::new(Axis::new(""));
    for row in 0..1_040 {
        rows.bar(row, 1.0, Colour::INK);
    }
    assert!(rows.to_svg().contains("and 1,000 more"));
}
