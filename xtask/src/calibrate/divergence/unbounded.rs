//! Logs of real and vector outcomes.

use anyhow::Result;
use ndarray::Array2;
use perf_models::SeededRng;
use perf_models::law::{Ensemble, Gamma, Normal, Sample, VectorEnsemble};
use perf_scoring::estimate::{EnergyForecast, EnergySummary, Kind, Row, Summary};
use rand::Rng;
use rand_distr::{Exp1, StandardNormal, StudentT};

use super::{SETTINGS, Setting};

/// A law with mean 0 and variance 1.
type Noise = fn(&mut SeededRng) -> f64;

fn normal(rng: &mut SeededRng) -> f64 {
    rng.sample(StandardNormal)
}

fn exponential(rng: &mut SeededRng) -> f64 {
    rng.sample::<f64, _>(Exp1) - 1.0
}

fn student(rng: &mut SeededRng) -> f64 {
    rng.sample(StudentT::new(5.0).expect("5 degrees of freedom are valid")) * 0.6_f64.sqrt()
}

fn lognormal(rng: &mut SeededRng) -> f64 {
    let e = std::f64::consts::E;
    (normal(rng).exp() - e.sqrt()) / (e * (e - 1.0)).sqrt()
}

/// A claim on one row in a hundred. An error of 0.1 is all but a forecast of no claim.
fn claims(rng: &mut SeededRng) -> f64 {
    (f64::from(rng.random_bool(0.01)) - 0.01) / 0.0099_f64.sqrt()
}

/// How the rows of a log are drawn.
#[derive(Clone, Copy)]
struct Layout {
    name: &'static str,
    rows: u32,
    actions: u32,
    /// Whether each row has a centre of its own, and not only each action.
    per_row: bool,
    weighted: bool,
    /// The rows in a cluster, if there are clusters.
    cluster: Option<u32>,
}

const SMALL: Layout = Layout {
    name: "n = 20",
    rows: 20,
    actions: 2,
    per_row: false,
    weighted: false,
    cluster: None,
};
const USUAL: Layout = Layout {
    name: "n = 1,000",
    rows: 1000,
    ..SMALL
};
const LARGE: Layout = Layout {
    name: "n = 10,000",
    rows: 10_000,
    ..SMALL
};
const MANY: Layout = Layout {
    name: "200 actions, n = 1,000",
    actions: 200,
    ..USUAL
};
const PER_ROW: Layout = Layout {
    name: "own forecast a row, n = 1,000",
    per_row: true,
    ..USUAL
};
const WEIGHTED: Layout = Layout {
    name: "lognormal weights, n = 1,000",
    weighted: true,
    ..USUAL
};
const CLUSTERED: Layout = Layout {
    name: "40 clusters of 25",
    cluster: Some(25),
    ..PER_ROW
};

impl Layout {
    /// Each row with its centre and its noise. In a cluster, half of the rows share one draw of it.
    fn draw<Y: Clone>(
        self,
        rng: &mut SeededRng,
        noise: impl Fn(&mut SeededRng) -> Y,
    ) -> Vec<(Row, f64, Y)> {
        let mut shared = noise(rng);
        let row = |index: u32| {
            let mut row = Row {
                cluster: self.cluster.map(|size| index / size),
                ..Row::action(rng.random_range(0..self.actions))
            };
            if self.weighted {
                row.weight = normal(rng).exp();
            }
            if self.cluster.is_some_and(|size| index.is_multiple_of(size)) {
                shared = noise(rng);
            }
            let centre = if self.per_row {
                normal(rng)
            } else {
                f64::from(row.action % 2)
            };
            (
                row,
                centre,
                if self.cluster.is_some() && rng.random() {
                    shared.clone()
                } else {
                    noise(rng)
                },
            )
        };
        (0..self.rows).map(row).collect()
    }
}

pub fn means() -> Vec<Setting> {
    let laws: [(&str, Noise); 4] = [
        ("Normal", normal),
        ("Student t₅", student),
        ("Exponential", exponential),
        ("Lognormal", lognormal),
    ];
    let mut settings = Vec::new();
    for (law, noise) in laws {
        let layouts: &[Layout] = if law == "Normal" {
            &[SMALL, USUAL, MANY, PER_ROW, WEIGHTED, CLUSTERED]
        } else {
            &[SMALL, USUAL, MANY, PER_ROW]
        };
        for &layout in layouts {
            // With skewed noise, the sign of the error matters.
            let errors: &[f64] = if noise_is_skewed(law) {
                &[0.0, 0.3, -0.3]
            } else {
                &[0.0, 0.3]
            };
            settings.extend(errors.iter().map(|&error| {
                mean(
                    &format!("{law}, {}", layout.name),
                    layout,
                    noise,
                    [error; 2],
                    error * error,
                )
            }));
        }
    }
    for error in [0.0, 0.1] {
        let name = format!("Rare claims, {}", LARGE.name);
        settings.push(mean(&name, LARGE, claims, [error; 2], error * error));
    }
    settings.push(mean(
        "Normal, all error in one action, n = 1,000",
        USUAL,
        normal,
        [0.0, 5.0],
        12.5,
    ));
    settings
}

fn noise_is_skewed(law: &str) -> bool {
    matches!(law, "Exponential" | "Lognormal")
}

fn mean(name: &str, layout: Layout, noise: Noise, errors: [f64; 2], divergence: f64) -> Setting {
    let simulate = move |rng: &mut SeededRng| {
        let mut summary = Summary::new(Kind::Mean)?;
        for (row, centre, noise) in layout.draw(rng, noise) {
            summary.observe(
                row,
                &[centre],
                centre + errors[row.action as usize % 2] + noise,
            )?;
        }
        Ok(summary.assess(&SETTINGS)?)
    };
    let sign = if errors[0] < 0.0 {
        ", forecast too high"
    } else {
        ""
    };
    Setting {
        name: format!("{name}{sign}"),
        divergence,
        runs: 2000,
        width: None,
        simulate: Box::new(simulate),
    }
}

pub fn energy() -> Result<Vec<Setting>> {
    let mut settings = Vec::new();
    let few = Layout {
        name: "n = 200",
        rows: 200,
        ..SMALL
    };
    let few_per_row = Layout {
        name: "own forecast a row, n = 600",
        rows: 600,
        ..PER_ROW
    };
    for layout in [
        SMALL,
        USUAL,
        MANY,
        few_per_row,
        Layout {
            name: "lognormal weights, n = 200",
            rows: 200,
            ..WEIGHTED
        },
        Layout {
            name: "20 clusters of 10",
            rows: 200,
            cluster: Some(10),
            ..CLUSTERED
        },
    ] {
        for (shift, scale) in [(0.0, 1.0), (0.4, 1.0)] {
            let forecast = move |centre: f64| Ok(Normal::new(centre + shift, scale)?);
            settings.push(law(
                "Normal",
                layout,
                forecast,
                Normal::new(0.0, 1.0)?,
                |centre, y| centre + y,
            )?);
        }
    }
    settings.push(law(
        "Normal, too narrow",
        few,
        |centre| Ok(Normal::new(centre, 0.5)?),
        Normal::new(0.0, 1.0)?,
        |centre, y| centre + y,
    )?);
    for rate in [1.0, 1.5] {
        settings.push(law(
            "Gamma of shape ½",
            few,
            move |_| Ok(Gamma::new(0.5, rate)?),
            Gamma::new(0.5, 1.0)?,
            |_, y| y,
        )?);
    }
    // Of 50 members, so many are a claim of 100. One is right.
    let claiming = |claims: u32, centre: f64| {
        let member = |index| centre + 100.0 * f64::from(index < claims);
        Ok(Ensemble::new((0..50).map(member).collect::<Vec<f64>>())?)
    };
    for (layout, claims) in [(few, 0), (few, 1), (USUAL, 0), (USUAL, 1)] {
        let forecast = move |centre| claiming(claims, centre);
        settings.push(law(
            "Rare claims",
            layout,
            forecast,
            claiming(1, 0.0)?,
            |centre, y| centre + y,
        )?);
    }
    let members = [-1.0, -0.5, -0.2, 0.0, 0.1, 0.4, 1.0, 4.0];
    let points = Array2::from_shape_fn((6, 3), |(member, axis)| {
        members[(member * (axis + 1) + axis) % 8]
    });
    let standard = Normal::new(0.0, 1.0)?;
    let moved =
        |centre: f64, point: Vec<f64>| point.iter().map(|y| centre + y).collect::<Vec<f64>>();
    for shift in [0.0, 0.4] {
        let ensemble = move |centre: f64| Ok(Ensemble::new(members.map(|x| x + centre + shift))?);
        for layout in [SMALL, few_per_row] {
            settings.push(law(
                "Skewed ensemble of 8",
                layout,
                ensemble,
                Ensemble::new(members)?,
                |centre, y| centre + y,
            )?);
        }
        for layout in [SMALL, few] {
            let own = points.clone();
            let ensemble = move |centre: f64| Ok(VectorEnsemble::new(&own + centre + shift)?);
            settings.push(law(
                "Vector ensemble of 6",
                layout,
                ensemble,
                VectorEnsemble::new(points.clone())?,
                moved,
            )?);
        }
        let normals = move |centre: f64| Ok(vec![Normal::new(centre + shift, 1.0)?; 3]);
        let divergence = normals(0.0)?.divergence(&vec![standard; 3])?;
        let draw =
            move |rng: &mut SeededRng| (0..3).map(|_| standard.sample(rng)).collect::<Vec<f64>>();
        settings.push(scored(
            "Normal vector",
            few,
            normals,
            divergence,
            draw,
            moved,
        ));
    }
    Ok(settings)
}

/// The outcome is `truth` moved to each row's centre.
fn law<L: Sample + EnergyForecast<L::Outcome>>(
    name: &str,
    layout: Layout,
    forecast: impl Fn(f64) -> Result<L> + Sync + 'static,
    truth: L,
    moved: fn(f64, L::Outcome) -> L::Outcome,
) -> Result<Setting> {
    let divergence = forecast(0.0)?.divergence(&truth)?;
    Ok(scored(
        name,
        layout,
        forecast,
        divergence,
        move |rng| truth.sample(rng),
        moved,
    ))
}

fn scored<F: EnergyForecast<Y>, Y: Clone + Send + Sync + 'static>(
    name: &str,
    layout: Layout,
    forecast: impl Fn(f64) -> Result<F> + Sync + 'static,
    divergence: f64,
    noise: impl Fn(&mut SeededRng) -> Y + Sync + 'static,
    moved: fn(f64, Y) -> Y,
) -> Setting {
    let simulate = move |rng: &mut SeededRng| {
        let mut summary = EnergySummary::new();
        for (row, centre, noise) in layout.draw(rng, &noise) {
            summary.observe(row, forecast(centre)?, moved(centre, noise))?;
        }
        Ok(summary.assess(&SETTINGS)?)
    };
    // A correct forecast's divergence is 0 but for rounding.
    let divergence = if divergence < 1e-12 { 0.0 } else { divergence };

    Setting {
        name: format!("{name}, {}", layout.name),
        divergence,
        runs: 1000,
        width: None,
        simulate: Box::new(simulate),
    }
}
