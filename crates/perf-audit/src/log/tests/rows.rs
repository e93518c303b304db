//! Labels, groups, counts and weights, and the accounting of every row.

use crate::log::{ActionRows, Error, Kind, Log, Options, Reason};
use crate::table::{BLANK, Column, Input};

use super::support::*;

#[test]
fn every_row_is_used_or_left_out_for_a_reason() {
    let options = Options {
        count: Some("n".into()),
        weight: Some("w".into()),
        ..usual()
    };
    let log = "arm,y,f,n,w\n\
        a,1,0.5,1,1\na,,0.25,2,3\na,1,,4,1\n,1,0.5,8,1\nb,1,0.5,16,0\nb,1,0.5,32,\nc,1,0.5,0,1\nd,,,64,1\na,0,0.5,128.0,2\n";
    let Read {
        used,
        missing,
        accounting,
        ..
    } = read(log, &options);
    assert_eq!((accounting.read, accounting.used), (255, 129));
    assert_eq!((used.counts, used.weights), (vec![1, 128], vec![1.0, 2.0]));
    assert_eq!(
        (missing.forecasts, missing.counts, missing.weights),
        (vec![0.25], vec![2], vec![3.0])
    );
    let left_out: Vec<_> = accounting
        .left_out
        .iter()
        .map(|left_out| (left_out.reason, left_out.rows))
        .collect();
    use Reason::*;
    assert_eq!(
        left_out,
        [
            (BlankAction, 8),
            (ZeroWeight, 16),
            (BlankForecast, 68),
            (BlankWeight, 32),
            (MissingOutcome, 2)
        ]
    );
    assert!(
        accounting.left_out[2].examples[1]
            .to_string()
            .ends_with("log.csv, line 9")
    );
    assert_eq!(
        accounting.actions[0],
        ActionRows {
            used: 129,
            missing_outcome: 2,
            other: 4
        }
    );
    assert_eq!(accounting.untested_actions, ["b", "c"]);
}

#[test]
fn a_value_out_of_range_is_refused() {
    refuses(
        "arm,y,f\na,1,47\n",
        &usual(),
        &["line 2", "\"f\"", "47 is not a probability", "47%"],
    );
    refuses(
        "arm,y,f\na,,-0.1\n",
        &usual(),
        &["-0.1 is not a probability"],
    );
    let x = || Some("x".to_owned());
    let cases = [
        (
            Options {
                count: x(),
                ..usual()
            },
            ["1.5", "-1", "", "1e13"].as_slice(),
            "count",
        ),
        (
            Options {
                weight: x(),
                ..usual()
            },
            &["-1"],
            "weight",
        ),
        (
            Options {
                propensity: x(),
                ..usual()
            },
            &["0", "1.1"],
            "propensity",
        ),
    ];
    for (options, values, role) in cases {
        for value in values {
            refuses(
                format!("arm,y,f,x\na,1,0.5,1\na,1,0.5,{value}\n"),
                &options,
                &["line 3", "\"x\"", role],
            );
        }
    }
}

#[test]
fn labels_stay_text_and_look_alikes_are_refused() {
    let log = |first: &str, second: &str| format!("arm,y,f\n{first},1,0.5\n{second},1,0.5\n");
    for (first, second) in [("06", "6"), ("1.1", "1.10")] {
        assert_eq!(
            read(log(first, second), &usual()).used.actions,
            [first, second]
        );
    }
    for (first, second) in [("treat", "Treat"), ("Éa", "éa"), ("1.0", "1")] {
        refuses(
            log(first, second),
            &usual(),
            &["line 3", first, second, "--exact-labels"],
        );
        let exact = Options {
            exact_labels: true,
            ..usual()
        };
        assert_eq!(
            read(log(first, second), &exact).used.actions,
            [first, second]
        );
    }
    refuses(
        "arm,y,f,g\na,1,0.5,UK\na,1,0.5,uk\n",
        &Options {
            by: words("g"),
            ..usual()
        },
        &["line 3", "\"g\""],
    );
}

#[test]
fn a_row_of_totals_is_not_an_action() {
    let options = Options {
        kind: Kind::Mean,
        ..usual()
    };
    refuses(
        "arm,y,f\na,1,2\nb,3,4\nTotal,4,6\n",
        &options,
        &["line 4", "row of totals"],
    );
    assert_eq!(
        read("arm,y,f\ntotal,1,2\npartial,3,4\ntotal,4,6\n", &options)
            .accounting
            .used,
        3
    );
}

#[test]
fn a_blank_is_a_group_a_version_and_a_cluster_of_its_own() {
    let log = "arm,y,f,g,h\na,1,0.5,x,1\na,1,0.5,,1\na,1,0.5,NA,\na,1,0.5,x,\na,1,0.5,,1\n";
    let options = Options {
        by: words("g,h"),
        cluster: Some("g".into()),
        version_column: Some("h".into()),
        ..usual()
    };
    let Read {
        used, accounting, ..
    } = read(log, &options);
    assert_eq!(used.groups, ["x/1", "/1", "NA/", "x/", "/1"]);
    assert_eq!(accounting.names.groups.len(), 4);
    assert_eq!(used.clusters, [0, 1, 2, 0, 1]);
    assert_eq!(used.versions, ["1", "1", "", "", "1"]);
}

#[test]
fn groups_keep_their_labels_when_a_blank_comes_late() {
    let label = |row: usize| {
        if row % 50_000 == 49_999 {
            String::new()
        } else {
            format!("g{}", row / 100)
        }
    };
    let log: String = (0..100_000)
        .map(|row| format!("a,1,0.5,{}\n", label(row)))
        .collect();
    let read = read(
        format!("arm,y,f,g\n{log}"),
        &Options {
            by: words("g"),
            ..usual()
        },
    );
    assert!(read.used.groups.into_iter().eq((0..100_000).map(label)));
}

#[test]
fn features_come_on_the_same_rows() {
    let folder = Folder::new();
    let path = folder.write(
        "log.csv",
        "arm,y,age,sex\na,1,30,F\na,1,,M\na,,50,F\nb,0,60,\n",
    );
    let mut log = Log::open(
        &Input::files([path]),
        &Options {
            forecast: None,
            ..usual()
        },
    )
    .unwrap();
    log.add_features(&[Column::number("age"), Column::label("sex")])
        .unwrap();
    let mut seen = Vec::new();
    let accounting = log.read(|rows| {
        seen.extend(
            rows.feature_numbers(0)
                .iter()
                .copied()
                .zip(rows.feature_ids(1).iter().copied()),
        );
        Ok::<(), Error>(())
    });
    assert_eq!(seen, [(30.0, 0), (60.0, BLANK)]);
    assert_eq!(accounting.unwrap().left_out_for(Reason::BlankFeature), 1);
}
