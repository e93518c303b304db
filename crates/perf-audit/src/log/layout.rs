//! The columns that hold a forecast, found from its pattern.

use super::pattern::{ACTION, CLASS, Fillings, MEMBER, OUTCOME, Pattern, is_pattern};
use super::{Error, Kind, Options};
use crate::table::{Source, Table};

/// So many of the log's actions settle where the names of columns split.
const SAMPLED_ACTIONS: usize = 8;

/// What the options say of one of the two forecasts.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub option: &'static str,
    pub scale_option: &'static str,
    pub pattern: Option<&'a str>,
    pub scale: Option<&'a str>,
    pub table: Option<&'a Source>,
}

impl<'a> Request<'a> {
    /// The forecasts that are asked for: none, the first, or both.
    pub fn all(options: &'a Options) -> Vec<Self> {
        let first = Self {
            option: "--forecast",
            scale_option: "--scale",
            pattern: options.forecast.as_deref(),
            scale: options.scale.as_deref(),
            table: options.forecasts.as_ref(),
        };
        let second = Self {
            option: "--versus",
            scale_option: "--versus-scale",
            pattern: options.versus.as_deref().or(first.pattern),
            scale: options.versus_scale.as_deref(),
            table: options.versus_forecasts.as_ref().or(first.table),
        };
        let asked = [
            (first, options.has_forecast()),
            (second, options.has_versus()),
        ];
        asked
            .into_iter()
            .filter_map(|(request, is_asked)| is_asked.then_some(request))
            .collect()
    }
}

/// The names of a forecast's columns.
pub(super) struct Layout {
    pattern: String,
    scale: Option<String>,
    outcomes: Vec<String>,
    /// The actions with columns of their own. Empty if the pattern has no `{action}`.
    pub actions: Vec<String>,
    /// The classes or members.
    pub items: Vec<String>,
}

impl Layout {
    pub fn find(table: &Table, request: Request, options: &Options) -> Result<Self, Error> {
        let pattern = request.pattern.map_or_else(
            || only_forecast(table, options),
            |pattern| Ok(pattern.trim().to_owned()),
        )?;
        let item = match options.kind {
            Kind::Categorical => Some(CLASS),
            Kind::Ensemble => Some(MEMBER),
            _ => None,
        };
        check(
            request.option,
            &pattern,
            item,
            options.outcome.len() > 1,
            request.table.is_some(),
        )?;
        if let Some(scale) = request.scale {
            check(
                request.scale_option,
                scale,
                None,
                false,
                request.table.is_some(),
            )?;
        }
        let leading = request
            .scale
            .filter(|scale| scale.contains(ACTION) && !pattern.contains(ACTION))
            .unwrap_or(&pattern);
        let Fillings { actions, items } = fillings(table, leading, options)?;
        let is_numbered = |member: &&String| member.bytes().all(|byte| byte.is_ascii_digit());
        if let Some(member) = items.iter().find(|member| !is_numbered(member))
            && options.kind == Kind::Ensemble
            && items.iter().any(|member| is_numbered(&member))
        {
            return Err(Error::StrayMember {
                file: table.name().to_owned(),
                pattern,
                member: member.clone(),
            });
        }
        let outcomes = options
            .outcome
            .iter()
            .map(|name| name.trim().to_owned())
            .collect();
        Ok(Self {
            pattern,
            scale: request.scale.map(str::to_owned),
            outcomes,
            actions,
            items,
        })
    }

    pub fn pattern(&self) -> &str {
        &self.pattern
    }

    /// The columns of one action's forecast, in the order of [`Shape::width`](super::Shape::width).
    pub fn columns(&self, action: &str) -> Vec<String> {
        let no_item = [String::new()];
        let items = if self.items.is_empty() {
            &no_item[..]
        } else {
            &self.items
        };
        let mut names = Vec::new();
        for pattern in std::iter::once(&self.pattern).chain(&self.scale) {
            for item in items {
                let name = pattern
                    .replace(CLASS, item)
                    .replace(MEMBER, item)
                    .replace(ACTION, action);
                names.extend(
                    self.outcomes
                        .iter()
                        .map(|outcome| name.replace(OUTCOME, outcome)),
                );
            }
        }
        names
    }
}

/// The column beside the action in a table of two.
fn only_forecast(table: &Table, options: &Options) -> Result<String, Error> {
    let action = table.position(&options.action).ok();
    let mut others = table
        .columns()
        .iter()
        .enumerate()
        .filter(|&(position, name)| Some(position) != action && !name.is_empty());
    match (others.next(), others.next()) {
        (Some((_, name)), None) => Ok(name.clone()),
        _ => Err(Error::Needs {
            given: "a table of forecasts that does not have exactly two columns",
            needed: "--forecast, to name the column",
        }),
    }
}

fn check(
    option: &'static str,
    pattern: &str,
    item: Option<&str>,
    is_vector: bool,
    is_by_action: bool,
) -> Result<(), Error> {
    let has = |slot| pattern.contains(slot);
    let is_repeated = |slot| pattern.matches(slot).count() > 1;
    let problems = [
        (
            item == Some(CLASS) && !has(CLASS),
            "must name a column for each class, as p_{class} does",
        ),
        (
            item == Some(MEMBER) && !has(MEMBER),
            "must name a column for each member, as m_{member} does",
        ),
        (
            item != Some(CLASS) && has(CLASS),
            "has {class}, which is only for the forecast of --kind categorical",
        ),
        (
            item != Some(MEMBER) && has(MEMBER),
            "has {member}, which is only for the forecast of --kind ensemble",
        ),
        (
            is_vector && !has(OUTCOME),
            "must name columns for each --outcome, as f_{outcome} does",
        ),
        (
            is_by_action && has(ACTION),
            "has {action}, but the table of forecasts has a row for each action",
        ),
        (
            [ACTION, CLASS, MEMBER].into_iter().any(is_repeated),
            "may have each of {action}, {class} and {member} only once",
        ),
    ];
    match problems.into_iter().find(|(is_present, _)| *is_present) {
        Some((_, problem)) => Err(Error::Pattern {
            option,
            pattern: pattern.to_owned(),
            problem,
        }),
        None => Ok(()),
    }
}

/// What fills the pattern's slots, among the columns that no other option has a better claim to.
fn fillings(table: &Table, pattern: &str, options: &Options) -> Result<Fillings, Error> {
    let filled = pattern.replace(OUTCOME, options.outcome[0].trim());
    if !is_pattern(&filled) {
        return Ok(Fillings::default());
    }
    let own = Pattern::new(&filled);
    let patterns = [
        &options.forecast,
        &options.scale,
        &options.versus,
        &options.versus_scale,
    ]
    .into_iter()
    .flatten();
    let rivals: Vec<String> = patterns
        .flat_map(|pattern| {
            options
                .outcome
                .iter()
                .map(|outcome| pattern.trim().replace(OUTCOME, outcome.trim()))
        })
        .collect();
    let rivals: Vec<Pattern> = rivals
        .iter()
        .map(|rival| Pattern::new(rival))
        .filter(|rival| rival.fixed_length() > own.fixed_length())
        .collect();
    let taken: Vec<usize> = options
        .plain_columns()
        .iter()
        .filter_map(|name| table.position(name).ok())
        .collect();
    let names: Vec<&str> = (table.columns().iter().enumerate())
        .filter(|(position, name)| {
            own.matches(name)
                && !taken.contains(position)
                && !rivals.iter().any(|rival| rival.matches(name))
        })
        .map(|(_, name)| name.as_str())
        .collect();
    if names.is_empty() {
        return Err(Error::NoMatch {
            file: table.name().to_owned(),
            pattern: filled,
            columns: table.columns().to_vec(),
        });
    }
    let actions = match own.is_ambiguous(&names) {
        true => table.first_labels(&options.action, SAMPLED_ACTIONS)?,
        false => Vec::new(),
    };
    Ok(own.fillings(&names, &actions))
}
