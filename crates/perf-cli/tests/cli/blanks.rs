//! Blanks in the columns that only the decisions need, in `audit` and `compare`.

use serde_json::{Value, json};

use crate::support::Sandbox;

const COLUMNS: &str = "log.csv --action a --outcome y --count n --forecast f_{action}";
const DECISIONS: &str = "--propensity p --version-column v --value 10 --cost t=1";

/// A fair coin chose the action, and `f` is right wherever there is a propensity.
const SOUND: &str = "a,y,n,p,v,f_w,f_t,g_w,g_t
w,1,1200,0.5,old,0.3,0.5,0.5,0.3
w,0,2800,0.5,old,0.3,0.5,0.5,0.3
t,1,2000,0.5,new,0.3,0.5,0.5,0.3
t,0,2000,0.5,new,0.3,0.5,0.5,0.3
";

/// 4,000 rows with neither propensity nor version, on which `f` is far off.
const BLANK: &str = "w,1,4000,,,0.1,0.5,0.5,0.3\n";

struct Log(Sandbox);

impl Log {
    fn new(more: &str) -> Self {
        Self::of(format!("{SOUND}{more}"))
    }

    fn of(contents: String) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("log.csv", contents).write("sound.csv", SOUND);
        Self(sandbox)
    }

    fn json(&self, command: &str, options: &str) -> Value {
        let line = format!("{command} {COLUMNS} {options} --json");
        self.0.run(&line).json()
    }

    #[track_caller]
    fn says(&self, command: &str, options: &str, sentences: &[&str]) {
        let line = format!("{command} {COLUMNS} {options} --html page.html");
        let text = self.0.run(&line).success();
        let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
        for sentence in sentences {
            assert!(words.contains(sentence), "{sentence}\n{text}");
        }
    }
}

#[track_caller]
fn assert_near(found: &Value, expected: f64) {
    let error = found.as_f64().unwrap() - expected;
    assert!(error.abs() < 1e-9, "{found} is not {expected}");
}

#[test]
fn options_about_decisions_change_nothing_about_accuracy() {
    let log = Log::new(&format!(
        "{BLANK}t,,7,,,0.3,0.5,0.5,0.3\nt,1,5,,,,0.5,,0.3\n"
    ));
    for design in ["", "--weight n", "--cluster v", "--kind mean"] {
        let [plain, full] = ["", DECISIONS].map(|options| {
            let mut found = log.json("audit", &format!("{design} {options}"));
            for field in ["utility", "overlap", "invariance", "assumptions"] {
                found[field].take();
            }
            found
        });
        assert_eq!(plain, full, "{design}");
        assert_eq!(full["rows"]["used"], 12_005);
    }
    assert_eq!(log.json("audit", DECISIONS)["verdict"], "fail");

    for rival in ["--versus g_{action}", "--versus-log sound.csv"] {
        let [plain, full] =
            ["", DECISIONS].map(|options| log.json("compare", &format!("{rival} {options}")));
        for field in ["loss", "divergence", "forecasters"] {
            assert_eq!(plain[field], full[field], "{rival}");
        }
        assert_eq!(plain["logs"][0]["rows"], full["logs"][0]["rows"]);
    }
}

#[test]
fn rules_are_valued_on_the_rows_with_a_propensity_and_say_so() {
    let log = Log::new(BLANK);
    let found = log.json("audit", DECISIONS);
    let utility = &found["utility"];
    assert_eq!(found["overlap"]["blank_propensities"], 4000);
    // Waiting is worth 3, treating 4, and a row with no propensity 10.
    assert_near(&utility["realised"]["estimate"], 17.0 / 3.0);
    assert_near(&utility["baseline"]["estimate"], 3.5);
    assert_near(&utility["rules"][0]["worth"]["gain"]["estimate"], 0.5);
    // A third of the rows, with a mean 1/π of 2, and utilities from −1 to 10.
    let shift = &utility["missing_could_shift"];
    assert_near(&shift["realised"], 0.0);
    assert_near(&shift["rule"], 22.0 / 3.0);
    assert_near(&shift["gain"], 11.0);
    let sentences = [
        "The comparison leaves out 4,000 rows with no propensity.",
        "values of rules: 4,000 rows with no propensity.",
    ];
    log.says("audit", DECISIONS, &sentences);
    log.says(
        "compare",
        &format!("--versus g_{{action}} {DECISIONS}"),
        &sentences,
    );
}

#[test]
fn the_realised_utility_needs_no_propensity() {
    let log = Log::new(BLANK);
    let [without, with] = ["", "--propensity p"].map(|option| {
        let options = format!("--versus-log sound.csv --value 10 {option}");
        log.json("compare", &options)
    });
    assert_eq!(without["utility"], with["utility"]);
    assert_eq!(with["better"], "first");
}

#[test]
fn blank_propensities_that_could_overturn_a_lead_win_no_comparison() {
    let options = format!("--versus g_{{action}} {DECISIONS}");
    for (more, better) in [
        (BLANK, Value::Null),
        ("w,1,9,,,0.3,0.5,0.5,0.3", json!("first")),
    ] {
        let found = Log::new(more).json("compare", &options);
        assert_near(&found["utility"]["difference"]["estimate"], 1.0);
        assert_eq!(found["better"], better);
    }
}

#[test]
fn a_column_of_blank_propensities_values_no_rule() {
    let log = Log::of(SOUND.replace("0.5,old", ",old").replace("0.5,new", ",new"));
    let found = log.json("audit", DECISIONS);
    assert_eq!(found["verdict"], "pass");
    assert_eq!(found["utility"]["verdict"], "no_baseline");
    assert_eq!(found["overlap"]["passed"], Value::Null);
    let rival = format!("--versus g_{{action}} {DECISIONS}");
    assert_eq!(log.json("compare", &rival)["no_utility"], "no_propensity");
    log.says("audit", DECISIONS, &["No row has a propensity"]);
    log.says("compare", &rival, &["No row has a propensity"]);
}

#[test]
fn a_blank_is_no_version() {
    // The versions agree exactly, and the rows that have none differ from both.
    let log = Log::new(&format!(
        "{BLANK}w,1,300,0.5,new,0.3,0.5,0.5,0.3\nw,0,700,0.5,new,0.3,0.5,0.5,0.3\n"
    ));
    let found = &log.json("audit", DECISIONS)["invariance"];
    assert_eq!(found["blank_versions"], 4000);
    assert_eq!(found["passed"], true);
    log.says("audit", DECISIONS, &["4,000 rows with no version."]);
}

#[test]
fn blank_forecasts_for_actions_not_taken_are_counted() {
    let log = Log::new("w,1,3,0.5,old,0.3,,0.5,0.3\nw,1,4,0.5,old,0.3,0.5,0.5,\n");
    let found = log.json("audit", DECISIONS);
    assert_eq!(found["rows"]["used"], 8007);
    assert_eq!(found["utility"]["partial_forecasts"], 3);
    log.says(
        "audit",
        DECISIONS,
        &["3 rows with no forecast for some action."],
    );
    let rival = format!("--versus g_{{action}} {DECISIONS}");
    log.says(
        "compare",
        &rival,
        &["7 rows with no forecast for some action."],
    );
}

#[test]
fn a_reweighted_fit_leaves_out_a_row_with_no_propensity() {
    let fit = "fit log.csv --action a --outcome y --count n --propensity p --reweight --json";
    let left_out = &Log::new(BLANK).0.run(fit).json()["rows"]["left_out"][0];
    assert_eq!(left_out["reason"], "blank_propensity");
    assert_eq!(left_out["rows"], 4000);
}
