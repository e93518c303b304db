//! From the text of a model file to its checked parts.

use perf_models::Payoffs;
use toml::de::{DeTable, DeValue};

use super::node::{Node, Result, same_name};
use super::rule::Rule;
use super::{Error, MAX_ACTIONS, MAX_CLASSES, ModelFile, Place, Truth, VERSION};
use crate::suggest;

const KEYS: [&str; 9] = [
    "version", "title", "forecast", "actions", "classes", "truth", "policy", "response", "utility",
];

pub(super) fn read(file: &str, text: &str) -> Result<ModelFile> {
    let table = DeTable::parse(text).map_err(|error| {
        let place = Place::new(file, text, error.span().map_or(0, |span| span.start));
        let line = text.lines().nth(place.line as usize - 1);
        Error::Syntax {
            reason: error.message().to_owned(),
            line: suggest::quote(line.unwrap_or_default().trim()),
            place,
        }
    })?;
    let document = DeValue::Table(table.into_inner());
    let root = Node::root(file, text, &document);

    // A newer file is told so first, and not that its new keys are unknown.
    let expected = format!("{VERSION}, the only version that this release reads");
    (root.get("version")).optional(|node| node.number(&expected, |v| v == f64::from(VERSION)))?;
    root.table(&KEYS)?;

    let title = root
        .get("title")
        .optional(|node| node.text("text in quotes"))?;
    let actions = names(&root.get("actions"), 1, MAX_ACTIONS)?;
    let classes = (root.get("classes")).optional(|node| names(node, 2, MAX_CLASSES))?;
    let forecast = root.get("forecast");
    let marginal = forecast.optional(|node| node.choice(&["conditional", "marginal"]))? == Some(1);
    if marginal && classes.is_some() {
        return Err(forecast.invalid("\"conditional\" in a model with `classes`"));
    }
    let truth = truth(&root, &actions, classes.as_deref())?;

    let policy = root.get("policy");
    let rule = Rule::read(&policy, &actions, marginal, classes.is_some())?;
    let explore = policy.get("explore").optional(Node::probability)?;

    let table = root.get("utility");
    let stated = table.optional(|node| utility(node, &actions, classes.as_deref()))?;
    let implied = rule.implied_utility().filter(|_| classes.is_none());
    let implied = implied.map(|row| Payoffs::new(vec![row.to_vec(); actions.len()]));
    let utility = stated.or(implied.transpose()?);
    if utility.is_none() && rule.needs_utility() {
        return Err(table.invalid(format!("a table when the rule is {:?}", rule.name())));
    }
    Ok(ModelFile {
        title: title.unwrap_or(file).to_owned(),
        actions,
        marginal,
        truth,
        rule,
        explore: explore.unwrap_or(0.0),
        utility,
        delta: table.get("delta").optional(Node::positive)?,
    })
}

fn names(node: &Node, least: usize, most: usize) -> Result<Vec<String>> {
    let expected = format!("a list of {least} to {most} names in quotes");
    let items = node.items(&expected)?;
    if !(least..=most).contains(&items.len()) {
        return Err(node.invalid(expected));
    }
    let mut names: Vec<String> = Vec::new();
    for item in items {
        let name = item.text("a name in quotes")?.trim();
        if name.is_empty() || names.iter().any(|earlier| same_name(earlier, name)) {
            return Err(item.invalid("a name that is not blank and differs from the others"));
        }
        names.push(name.to_owned());
    }
    Ok(names)
}

fn truth(root: &Node, actions: &[String], classes: Option<&[String]>) -> Result<Truth> {
    let (truth, response) = (root.get("truth"), root.get("response").present());
    if let Some(classes) = classes {
        if let Some(response) = response {
            return Err(response.fault("given", "left out of a model with `classes`"));
        }
        let what = "a list of probabilities";
        return Ok(Truth::Categorical {
            masses: truth.each(actions, what, |row| row.distribution(classes))?,
            classes: classes.to_vec(),
        });
    }
    let rates = truth.each(actions, "a probability", |node| match node.items("") {
        Ok(_) => Err(node.invalid("a number from 0 to 1, unless the model has `classes`")),
        Err(_) => node.probability(),
    })?;
    let mut slopes = vec![0.0; actions.len()];
    if let Some(response) = response {
        response.table(&["slope"])?;
        let nodes = (response.get("slope")).each(actions, "a number", |node| Ok(node.clone()))?;
        for ((slope, node), rate) in slopes.iter_mut().zip(nodes).zip(&rates) {
            let expected = format!("a number that keeps {rate} + slope from 0 to 1");
            *slope = node.number(&expected, |slope| (0.0..=1.0).contains(&(rate + slope)))?;
        }
    }
    Ok(Truth::Binary { rates, slopes })
}

/// U(a, y) = the value of y, or an entry of `payoffs`, less the cost of a.
fn utility(table: &Node, actions: &[String], classes: Option<&[String]>) -> Result<Payoffs> {
    table.table(&["value", "payoffs", "cost", "delta"])?;
    let binary = ["no event".to_owned(), "event".to_owned()];
    let row = |node: &Node| node.each(classes.unwrap_or(&binary), "a number", Node::amount);

    let value = table.get("value");
    let mut rows = match (table.get("payoffs").present(), classes) {
        (Some(_), _) if value.clone().present().is_some() => {
            return Err(value.fault("given", "left out beside `payoffs`"));
        }
        (Some(payoffs), _) => payoffs.each(actions, "a list of utilities", row)?,
        (None, Some(_)) => vec![row(&value)?; actions.len()],
        (None, None) => vec![vec![0.0, value.amount()?]; actions.len()],
    };
    let costs = (table.get("cost")).optional(|node| node.each(actions, "a number", Node::amount));
    for (row, cost) in rows.iter_mut().zip(costs?.unwrap_or_default()) {
        row.iter_mut().for_each(|utility| *utility -= cost);
    }
    Ok(Payoffs::new(rows)?)
}
