//! Where a log keeps its forecasts, for each kind of outcome.

use crate::log::{Kind, Options};
use crate::table::Source;

use super::support::*;

fn pattern(kind: Kind, forecast: &str) -> Options {
    Options {
        kind,
        forecast: Some(forecast.into()),
        ..usual()
    }
}

fn wide() -> Options {
    pattern(Kind::Binary, "f_{action}")
}

#[test]
fn a_column_for_each_action() {
    let read = read(
        "arm,y,F_WAIT,F_TREAT,F_REFER\ntreat,1,0.1,0.2,0.3\nwait,0,0.4,0.5,0.6\n",
        &wide(),
    );
    assert_eq!(read.used.forecasts, [0.2, 0.4]);
    assert_eq!(read.accounting.names.actions, ["REFER", "treat", "wait"]);
    assert_eq!(read.used.every_action, [0.3, 0.2, 0.1, 0.6, 0.5, 0.4]);
    assert_eq!(read.accounting.untested_actions, ["REFER"]);
}

#[test]
fn actions_find_their_columns_as_floats_but_not_without_a_zero() {
    assert_eq!(
        read("arm,y,f_0,f_1\n1.0,1,0.1,0.2\n0.0,1,0.1,0.2\n", &wide())
            .used
            .forecasts,
        [0.2, 0.1]
    );
    assert_eq!(
        read("arm,y,f_06,f_6\n6,1,0.1,0.2\n06,1,0.1,0.2\n", &wide())
            .used
            .forecasts,
        [0.2, 0.1]
    );
    assert_eq!(
        read("arm,y,f_a,f_A\nA,1,0.1,0.2\na,1,0.1,0.2\n", &wide())
            .used
            .forecasts,
        [0.2, 0.1]
    );
    refuses(
        "arm,y,f_6\n6,1,0.1\n06,1,0.1\n",
        &wide(),
        &["line 3", "\"06\" has no forecast"],
    );
    refuses(
        "arm,y,f_a\na,1,0.1\nA,1,0.1\n",
        &wide(),
        &["line 3", "\"A\"", "\"a\""],
    );
    refuses(
        "arm,y,f_a,f_b\na,1,0.1,47\n",
        &wide(),
        &["line 2", "\"f_b\"", "47"],
    );
    refuses(
        "arm,y,g_a\n",
        &wide(),
        &["no columns that match", "\"g_a\""],
    );
}

#[test]
fn na_is_an_action_only_if_it_has_a_forecast() {
    let rows = "NA,1,0.1,0.2\nNone,1,0.1,0.2\n";
    assert_eq!(
        read(format!("arm,y,f_None,f_NA\n{rows}"), &wide())
            .used
            .actions,
        ["NA", "None"]
    );
    assert_eq!(
        read(format!("arm,y,f,other\n{rows}"), &usual())
            .used
            .actions,
        ["NA", "None"]
    );
    let without = read(format!("arm,y,f_None,f_other\n{rows}"), &wide());
    assert_eq!(
        (without.used.actions, without.accounting.read),
        (words("None"), 2)
    );
}

#[test]
fn a_pattern_leaves_the_columns_of_other_options() {
    let options = Options {
        versus: Some("f_new_{action}".into()),
        weight: Some("f_w".into()),
        ..wide()
    };
    let read = read(
        "arm,y,f_a,f_b,f_new_b,f_new_a,f_w\na,1,0.1,0.2,0.3,0.4,5\nb,1,0.1,0.2,,0.4,5\n",
        &options,
    );
    assert_eq!(read.accounting.names.actions, ["a", "b"]);
    assert_eq!(
        (read.used.forecasts, read.used.versus),
        (vec![0.1], vec![0.4])
    );
    assert_eq!(read.accounting.actions[1].other, 1);
}

#[test]
fn a_separate_table_of_forecasts() {
    let folder = Folder::new();
    let table = |text: &str| Options {
        forecast: None,
        forecasts: Some(Source::File(folder.write("f.csv", text))),
        ..usual()
    };
    let log = "arm,y\n2.0,1\n1.0,0\n";
    let read = read(log, &table("Arm;risk\n1;10%\n2;0,2\n3;0,3\n2;0,2\n"));
    assert_eq!(read.used.forecasts, [0.2, 0.1]);
    assert_eq!(read.used.every_action[..3], [0.1, 0.2, 0.3]);
    assert_eq!(read.accounting.untested_actions, ["3"]);
    refuses(
        log,
        &table("arm,f\n1,0.1\n"),
        &["log.csv, line 2", "\"2.0\" has no forecast", "f.csv"],
    );
    refuses(log, &table("arm,f,note\n1,0.1,x\n"), &["needs --forecast"]);
    refuses(
        log,
        &table("arm,f\n"),
        &["log.csv, line 2", "has no forecast"],
    );
    refuses(
        log,
        &table("arm,f\n1,0.1\n1,0.2\n"),
        &["f.csv, line 3", "another forecast"],
    );
    refuses(
        log,
        &table("arm,f\n1,10\n"),
        &["f.csv, line 2", "probability"],
    );
}

#[test]
fn categorical_forecasts() {
    let options = pattern(Kind::Categorical, "p_{class}");
    let thirds = read(
        "arm,y,p_mid,p_low,p_high\na,LOW,0.5,0.25,0.25\na,mid,0.33,0.33,0.33\na,mid,0.5,,0.5\n",
        &options,
    );
    assert_eq!(thirds.shape.classes, ["high", "low", "mid"]);
    assert_eq!(thirds.used.outcomes, [1.0, 2.0]);
    assert_eq!(thirds.used.forecasts[..3], [0.25, 0.25, 0.5]);
    assert!((thirds.used.forecasts[3] - 1.0 / 3.0).abs() < 1e-15);
    refuses(
        "arm,y,p_1,p_2\na,1,0.5,0.4\n",
        &options,
        &["line 2", "add up to 0.9"],
    );
    refuses(
        "arm,y,p_1,p_2\na,3,0.5,0.5\n",
        &options,
        &["line 2", "class \"3\" has no forecast"],
    );
    refuses(
        "arm,y,f\n",
        &pattern(Kind::Categorical, "f"),
        &["p_{class}"],
    );

    let both = pattern(Kind::Categorical, "p_{action}_{class}");
    let header = "arm,y,p_no_mail_1,p_no_mail_2,p_mail_1";
    assert_eq!(
        read(
            format!("{header},p_mail_2\nno_mail,2.0,0.25,0.75,1,0\n"),
            &both
        )
        .used
        .forecasts,
        [0.25, 0.75]
    );
    refuses(format!("{header}\n"), &both, &["no column \"p_mail_2\""]);
}

#[test]
fn normal_forecasts_of_a_vector() {
    let options = Options {
        outcome: words("u,v"),
        scale: Some("sd_{outcome}".into()),
        ..pattern(Kind::Normal, "{outcome}_{action}")
    };
    let header = "arm,u,v,v_a,u_a,v_b,u_b,sd_v,sd_u\n";
    let read = read(
        format!("{header}b,1,2,3,4,5,6,7,8\na,1,,3,4,5,6,7,8\n"),
        &options,
    );
    assert_eq!(
        (read.used.outcomes, read.used.forecasts),
        (vec![1.0, 2.0], vec![6.0, 5.0, 8.0, 7.0])
    );
    assert_eq!(read.missing.forecasts, [4.0, 3.0, 8.0, 7.0]);
    refuses(
        format!("{header}b,1,2,3,4,5,6,0,8\n"),
        &options,
        &["line 2", "\"sd_v\"", "standard deviation"],
    );
    refuses(
        header,
        &Options {
            scale: None,
            ..options
        },
        &["needs --scale"],
    );
}

#[test]
fn ensembles_of_vectors_and_of_different_sizes() {
    let options = Options {
        outcome: words("u,v"),
        versus: Some("n_{outcome}{member}".into()),
        ..pattern(Kind::Ensemble, "{outcome}{member}")
    };
    let read = read(
        "arm,u,v,u10,u2,v2,v10,n_u1,n_v1\na,0,0,1,2,3,4,5,6\n",
        &options,
    );
    assert_eq!((read.shape.width, read.shape.versus_width), (4, 2));
    assert_eq!(
        (read.used.forecasts, read.used.versus),
        (vec![2.0, 3.0, 1.0, 4.0], vec![5.0, 6.0])
    );
    refuses(
        "arm,y,m_1,m_2,m_mean\n",
        &pattern(Kind::Ensemble, "m_{member}"),
        &["\"mean\""],
    );
}

#[test]
fn the_actions_taken_settle_where_a_name_splits() {
    let cases = [
        (["high_dose", "low_dose"], ["bad", "good"]),
        (["x", "z"], ["high_risk", "low_risk"]),
        (["email", "no_email"], ["low", "very_high"]),
        (["drug", "drug_plus"], ["bad", "good"]),
    ];
    for (actions, classes) in cases {
        let names = actions.map(|action| classes.map(|class| format!("p_{action}_{class}")));
        let header = names.concat().join(",");
        let options = Options {
            kind: Kind::Categorical,
            forecast: Some("p_{action}_{class}".into()),
            ..usual()
        };
        let text = format!(
            "arm,y,{header}\n{},{},0.1,0.9,0.2,0.8\n",
            actions[0], classes[1]
        );
        let found = read(text, &options);
        assert_eq!(found.shape.classes, classes);
        assert_eq!(found.used.forecasts, [0.1, 0.9]);
        assert_eq!(found.accounting.untested_actions, [actions[1]]);
    }
}
