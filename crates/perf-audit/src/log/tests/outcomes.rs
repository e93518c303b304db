//! Outcomes: their spellings, events and codes for a missing one.

use crate::log::{Kind, Options};

use super::support::*;

fn log_of(outcomes: &str) -> String {
    outcomes
        .split(',')
        .fold("arm,y,f\n".to_owned(), |log, outcome| {
            log + "a," + outcome + ",0.5\n"
        })
}

fn with_events(event: &str) -> Options {
    Options {
        event: words(event),
        ..usual()
    }
}

#[test]
fn a_binary_outcome_has_many_spellings() {
    let read = read(
        log_of("1,TRUE,yes,1.0,Y,1e0,0,false,No,0.00,n,,NA,nan,NULL,n/a"),
        &usual(),
    );
    assert_eq!(
        read.used.outcomes,
        [[1.0; 6].as_slice(), &[0.0; 5]].concat()
    );
    assert_eq!(
        (
            read.accounting.read,
            read.accounting.used,
            read.missing.actions.len()
        ),
        (16, 11, 5)
    );
    refuses(
        log_of("1,0,2"),
        &usual(),
        &["line 4", "\"y\"", "\"2\"", "--event"],
    );
}

#[test]
fn events_and_missing_codes_match_any_spelling() {
    let options = Options {
        missing: words("9, Unknown"),
        ..with_events("1,dead")
    };
    let read = read(log_of("1.0,DEAD,3,alive,9.0,unknown,None"), &options);
    assert_eq!(read.used.outcomes, [1.0, 1.0, 0.0, 0.0, 0.0]);
    assert_eq!(read.accounting.non_events, ["3", "None", "alive"]);
    refuses(
        log_of("1"),
        &Options {
            missing: words("1.0"),
            ..with_events("1")
        },
        &["both --event and --missing"],
    );
}

#[test]
fn an_event_that_never_occurs_is_refused_if_it_looks_like_a_slip() {
    refuses(
        log_of("dead,alive"),
        &with_events("died"),
        &["\"died\" never occurs", "\"dead\", \"alive\""],
    );
    refuses(
        log_of("dead,dependent,well"),
        &with_events("dead,dependant"),
        &["\"dependant\" never occurs"],
    );
    refuses(
        log_of("06,07,1"),
        &with_events("1,6"),
        &["\"6\" never occurs"],
    );
    for (outcomes, event, absent) in [
        ("0,0", "1", "1"),
        ("1,3,4", "1,2", "2"),
        ("unemployed", "employed", "employed"),
    ] {
        assert_eq!(
            read(log_of(outcomes), &with_events(event))
                .accounting
                .absent_events,
            [absent]
        );
    }
}

#[test]
fn real_outcomes_take_missing_codes_as_numbers_or_words() {
    let options = Options {
        kind: Kind::Mean,
        missing: words("-99,refused"),
        ..usual()
    };
    let read = read(log_of("2.5,-99.0,Refused,-3"), &options);
    assert_eq!(
        (read.used.outcomes, read.missing.forecasts),
        (vec![2.5, -3.0], vec![0.5, 0.5])
    );
    refuses(log_of("1e200"), &options, &["line 2", "1e200", "1e30"]);
}

#[test]
fn outcomes_can_be_read_without_a_forecast() {
    let options = Options {
        kind: Kind::Categorical,
        forecast: None,
        ..usual()
    };
    let read = read(log_of("mid,low,NA,mid"), &options);
    assert_eq!(
        (read.used.outcomes, read.accounting.names.classes),
        (vec![0.0, 1.0, 0.0], words("mid,low"))
    );
    refuses(
        log_of("mid,Mid"),
        &options,
        &["line 3", "\"Mid\"", "\"mid\""],
    );
}

#[test]
fn nothing_else_may_come_from_the_outcome_column() {
    refuses(
        log_of("1"),
        &Options {
            by: words("Y"),
            ..usual()
        },
        &["--outcome and --by"],
    );
    refuses(
        log_of("1"),
        &Options {
            forecast: Some("y".into()),
            ..usual()
        },
        &["--outcome and --forecast"],
    );
}
