//! Model files, good and bad.

use perf_models::law::{Bernoulli, Categorical};
use perf_models::{Conditional, examples};

use super::*;

const START: &str = "actions = ['wait', 'treat']\ntruth = [0.5, 0.25]\n";

fn load(text: &str) -> Result<ModelFile, Error> {
    ModelFile::load(&Source::Text(text.into()))
}

fn named(name: &str) -> ModelFile {
    ModelFile::load(&Source::File(name.into())).unwrap()
}

fn grid() -> impl Iterator<Item = f64> + Clone {
    (0..=40).map(|step| f64::from(step) / 40.0)
}

#[test]
fn the_examples_are_the_librarys() {
    for (name, model) in [
        ("classical", examples::classical()),
        ("self-defeating", examples::self_defeating()),
        ("covid", examples::covid()),
    ] {
        let (file, model) = (named(name), model.unwrap());
        assert!(file.is_marginal());
        for forecast in grid().map(|f| Bernoulli::new(f).unwrap()) {
            let read = file.marginal().unwrap().intervene(&forecast);
            assert_eq!(read, model.intervene(&forecast), "{name}");
        }
    }
    for (name, model) in [
        ("covid-conditional", examples::covid_conditional()),
        ("pathology-1", examples::pathology_1()),
        ("Pathology_2", examples::pathology_2()),
        ("pathology-2-exploring", examples::pathology_2_exploring()),
        ("poster", examples::poster()),
        ("decision", examples::decision().map(|(model, _)| model)),
    ] {
        let (read, model) = (named(name).conditional().unwrap(), model.unwrap());
        for pair in grid().flat_map(|a| grid().map(move |b| [a, b])) {
            let forecast = Conditional::bernoulli(pair).unwrap();
            assert_eq!(
                read.intervene(&forecast),
                model.intervene(&forecast),
                "{name}"
            );
        }
    }
}

#[test]
fn a_file_as_people_type_it_is_the_clean_file() {
    let clean = load(&format!("{START}[policy]\nrule = 'argmax'\nexplore = 0.0")).unwrap();
    let typed = "\u{feff}Actions = [' wait ', 'treat',]\r\n\r\nTRUTH = { Treat = 2.5e-1, wait = 0.5 }\r\n\
                 [Policy]\r\nRule = 'ArgMax '\r\nexplore = 0\r\n";
    assert_eq!(load(typed).unwrap(), clean);
}

#[test]
fn a_file_saved_as_utf16_is_read() {
    let text = format!("\u{feff}title = 'Café'\n{START}policy.rule = 'argmin'");
    let file = tempfile::NamedTempFile::new().unwrap();
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(&file, bytes).unwrap();
    let read = ModelFile::load(&Source::File(file.path().into())).unwrap();
    assert_eq!(read, load(&text).unwrap());
}

#[test]
fn a_slope_makes_the_response_follow_the_forecast() {
    let file = load(&format!(
        "{START}policy.rule = 'argmax'\nresponse.slope = [-0.25, 0.5]"
    ));
    let file = file.unwrap();
    let correct = file.correct_forecast().unwrap();
    assert_eq!(correct.probabilities(), [0.4, 0.5]);
    let model = file.conditional().unwrap();
    assert!(model.truth().is_none() && model.correctness(&correct).unwrap().is_correct());
    assert!(matches!(file.marginal(), Err(Error::Kind { .. })));
}

#[test]
fn classes_take_their_utility_less_the_cost() {
    let file = load(
        "actions = ['a', 'b']\nclasses = ['x', 'y', 'z']\ntruth = [[1, 0, 0], [0, 0.5, 0.5]]
         policy.rule = 'utility'\nutility = { value = [0, 1, 4], cost = [0, 2] }",
    )
    .unwrap();
    assert_eq!(
        file.utility().unwrap().rows(),
        [[0.0, 1.0, 4.0], [-2.0, -1.0, 2.0]]
    );
    let model = file.categorical().unwrap();
    let joint = model.intervene(model.truth().unwrap()).unwrap();
    assert_eq!(joint.outcome_law(), Categorical::new([0.0, 0.5, 0.5]));
    assert!(matches!(file.conditional(), Err(Error::Kind { .. })));
}

#[test]
fn a_fault_names_its_key_its_place_and_what_is_valid() {
    let after_start = [
        (
            "",
            "line 1, column 1: `policy` is missing, but must be a table",
        ),
        (
            "version = 2\nnew = 1",
            "line 3, column 11: `version` is 2, but must be 1,",
        ),
        (
            "[polcy]",
            "line 3, column 2: `polcy` is not a key here (did you mean \"policy\"?)",
        ),
        (
            "[policy]\nrule = 'best'",
            "line 4, column 8: `policy.rule` is \"best\", but must be one of \"argmax\"",
        ),
        (
            "[policy]\nrule = 'argmax'\nexplore = 10",
            "line 5, column 11: `policy.explore` is 10, but must be a number from 0 to 1",
        ),
        (
            "[policy]\nrule = 'argmax'\nexplore = nan",
            "`policy.explore` is nan",
        ),
        (
            "[policy]\nrule = 'argmax'\nexplore = 0,1",
            "line 5, column 12: this is not TOML",
        ),
        (
            "[policy]\nrule = 'argmax'\nlevel = 0.5",
            "`policy.level` is not a key here",
        ),
        (
            "[policy]\nrule = 'argmax'\nRULE = 'argmin'",
            "is given twice",
        ),
        (
            "[policy]\nrule = 'threshold'",
            "line 3, column 1: `policy.level` is missing",
        ),
        ("[policy]\nrule = 'utility'", "`utility` is missing"),
        (
            "forecast = 'marginal'\npolicy.rule = 'argmax'",
            "for a marginal forecast",
        ),
        (
            "policy = { rule = 'fixed', weights = [0.5, 0.4] }",
            "sums to 0.9, but",
        ),
        (
            "policy = { rule = 'region', when.wait = { above = 0.5, below = 0.5 } }",
            "is (0.5, 0.5), but",
        ),
        (
            "policy = { rule = 'region', when.wiat.above = 0.5 }",
            "did you mean \"wait\"",
        ),
        (
            "policy.rule = 'argmax'\nresponse.slope = [0.6, 0]",
            "`response.slope[0]` is 0.6",
        ),
        (
            "policy.rule = 'argmax'\nutility.cost = [0, 1]",
            "`utility.value` is missing",
        ),
    ];
    let whole = [
        (
            "actions = ['a', 'A']",
            "line 1, column 17: `actions[1]` is \"A\"",
        ),
        (
            "actions = ['a', 'b']\ntruth = [0,5, 0,25]",
            "`truth` is a list of 4, but must be a list with a probability for each of \"a\", \"b\"",
        ),
        (
            "actions = ['a']\ntruth = ['50%']",
            "`truth[0]` is the text \"50%\", but must be a number from 0 to 1",
        ),
        (
            "actions = ['a']\ntruth = [[0.5, 0.5]]",
            "unless the model has `classes`",
        ),
        ("\"\\u001b[2J\" = 1", "`\\u{1b}[2J` is not a key"),
    ];
    let after_start = after_start.map(|(rest, message)| (format!("{START}{rest}"), message));
    let whole = whole.map(|(text, message)| (text.to_owned(), message));
    for (text, expected) in after_start.into_iter().chain(whole) {
        let message = load(&text).unwrap_err().to_string();
        assert!(message.contains(expected), "{text}\ngave: {message}");
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    assert!(matches!(
        load(&" ".repeat(5 << 20)),
        Err(Error::TooLarge { .. })
    ));
    let nested = format!("truth = {}", "[".repeat(100_000));
    assert!(matches!(load(&nested), Err(Error::Syntax { .. })));
    let crowd = format!("actions = [{}]", "'a',".repeat(MAX_ACTIONS + 1));
    assert!(load(&crowd).unwrap_err().to_string().contains("1 to 1000"));
    let unknown = ModelFile::load(&Source::File("pathology-3".into()));
    assert!(unknown.unwrap_err().to_string().contains("\"pathology-1\""));
}
