//! The options matched to a table: which columns to read, and what each is for.

use super::forecast::{self, Forecaster, Storage};
use super::layout::{Layout, Request};
use super::outcome::code;
use super::spelling::Index;
use super::{Error, Kind, Options, Shape};
use crate::table::{Column, Table};

/// Each `usize` is a position in `columns`.
#[derive(Default)]
pub(super) struct Plan {
    pub options: Options,
    pub shape: Shape,
    pub columns: Vec<Column>,
    pub action: usize,
    pub outcomes: Vec<usize>,
    pub by: Vec<usize>,
    pub count: Option<usize>,
    pub weight: Option<usize>,
    pub cluster: Option<usize>,
    pub propensity: Option<usize>,
    pub version: Option<usize>,
    pub features: Vec<usize>,
    /// None, the forecast, or the forecast and the one it is compared with.
    pub forecasters: Vec<Forecaster>,
    /// The actions that the forecasts name, which have the first ids.
    pub declared: Vec<String>,
    pub declared_index: Index,
    pub allows_no_events: bool,
    pub keeps_blank_propensities: bool,
    /// The positions in the table of the outcome's columns.
    outcome_positions: Vec<usize>,
}

impl Plan {
    pub fn new(table: &Table, options: &Options) -> Result<Self, Error> {
        let shape = Shape {
            kind: options.kind,
            dimensions: options.outcome.len(),
            ..Shape::default()
        };
        let mut plan = Self {
            options: options.clone(),
            shape,
            ..Self::default()
        };
        for name in &options.outcome {
            let column = match options.kind.has_classes() {
                true => Column::label(name),
                false => Column::number_or(
                    name,
                    options
                        .missing
                        .iter()
                        .map(|code| code.trim().to_owned())
                        .collect(),
                ),
            };
            let column = plan.add(table, "another --outcome", column)?;
            plan.outcomes.push(column);
            plan.outcome_positions.push(table.position(name)?);
        }
        plan.action = plan.add(table, "--action", Column::label(&options.action))?;
        plan.by = options
            .by
            .iter()
            .map(|name| plan.add(table, "--by", Column::label(name)))
            .collect::<Result<_, _>>()?;
        let mut optional = |option, column: Option<Column>| {
            column
                .map(|column| plan.add(table, option, column))
                .transpose()
        };
        let count = optional("--count", options.count.as_ref().map(Column::number))?;
        let weight = optional("--weight", options.weight.as_ref().map(Column::number))?;
        let propensity = optional(
            "--propensity",
            options.propensity.as_ref().map(Column::number),
        )?;
        let cluster = optional("--cluster", options.cluster.as_ref().map(Column::label))?;
        let version = optional(
            "--version-column",
            options.version_column.as_ref().map(Column::label),
        )?;
        plan = Self {
            count,
            weight,
            propensity,
            cluster,
            version,
            ..plan
        };
        for request in Request::all(options) {
            plan.add_forecaster(table, request, options)?;
        }
        plan.forecasters
            .iter_mut()
            .for_each(|forecaster| forecaster.pad(plan.declared.len()));
        let width = |position: usize| {
            plan.forecasters
                .get(position)
                .map_or(0, |forecaster| forecaster.width)
        };
        (plan.shape.width, plan.shape.versus_width) = (width(0), width(1));
        Ok(plan)
    }

    pub fn add_feature(&mut self, table: &Table, feature: &Column) -> Result<(), Error> {
        let column = self.add(table, "--feature", feature.clone())?;
        self.features.push(column);
        Ok(())
    }

    /// Nothing else may be read from the outcome's column: a cell or a forecast made from the
    /// outcome says nothing about the forecaster.
    fn add(&mut self, table: &Table, option: &'static str, column: Column) -> Result<usize, Error> {
        if self
            .outcome_positions
            .contains(&table.position(column.name())?)
        {
            return Err(Error::SharedColumn {
                column: column.name().to_owned(),
                first: "--outcome",
                second: option,
            });
        }
        self.columns.push(column);
        Ok(self.columns.len() - 1)
    }

    fn add_forecaster(
        &mut self,
        log: &Table,
        request: Request,
        options: &Options,
    ) -> Result<(), Error> {
        let separate = request
            .table
            .map(|source| log.open_beside(source, &[&options.action]))
            .transpose()?;
        let mut layout = Layout::find(separate.as_ref().unwrap_or(log), request, options)?;
        self.settle_classes(&mut layout)?;
        let width = layout.columns("").len();
        let add_columns = |plan: &mut Self, action: &str| -> Result<Vec<usize>, Error> {
            layout
                .columns(action)
                .into_iter()
                .map(|name| plan.add(log, request.option, Column::number(name)))
                .collect()
        };
        let storage = if let Some(table) = &separate {
            let (actions, forecasts) = forecast::read_table(table, &layout, options)?;
            let ids = self.declare(&actions);
            let (mut values, mut is_listed) = (
                vec![f64::NAN; self.declared.len() * width],
                vec![false; self.declared.len()],
            );
            for (id, forecast) in ids.into_iter().zip(forecasts.chunks_exact(width)) {
                values[id * width..][..width].copy_from_slice(forecast);
                is_listed[id] = true;
            }
            Storage::Fixed { values, is_listed }
        } else if layout.actions.is_empty() {
            Storage::Taken(add_columns(self, "")?)
        } else {
            let ids = self.declare(&layout.actions);
            let mut columns = vec![None; self.declared.len()];
            for (id, action) in ids.into_iter().zip(&layout.actions) {
                columns[id] = Some(add_columns(self, action)?);
            }
            Storage::Wide(columns)
        };
        let name = separate
            .as_ref()
            .map_or(layout.pattern(), Table::name)
            .to_owned();
        self.forecasters.push(Forecaster {
            kind: options.kind,
            width,
            storage,
            name,
        });
        Ok(())
    }

    /// Takes the classes from the first forecast, and puts the second's classes in their order.
    fn settle_classes(&mut self, layout: &mut Layout) -> Result<(), Error> {
        match (self.shape.kind, self.forecasters.is_empty()) {
            (Kind::Categorical, true) => self.shape.classes = layout.items.clone(),
            (Kind::Categorical, false) => {
                let namesake = |class: &String| {
                    let same = layout.items.iter().find(|&item| item == class);
                    same.or_else(|| layout.items.iter().find(|item| code(item) == code(class)))
                        .cloned()
                };
                let ordered: Option<Vec<String>> =
                    self.shape.classes.iter().map(namesake).collect();
                layout.items = ordered
                    .filter(|ordered| ordered.len() == layout.items.len())
                    .ok_or_else(|| Error::DifferentClasses {
                        first: self.shape.classes.clone(),
                        second: layout.items.clone(),
                    })?;
            }
            _ => {}
        }
        Ok(())
    }

    /// The id of each of one forecast's actions. The second forecast shares those of the first.
    fn declare(&mut self, actions: &[String]) -> Vec<usize> {
        let known: Vec<_> = actions
            .iter()
            .map(|action| self.declared_index.find(&self.declared, action))
            .collect();
        let mut add = |action: &String| {
            self.declared.push(action.clone());
            self.declared_index.push(&self.declared);
            self.declared.len() - 1
        };
        known
            .into_iter()
            .zip(actions)
            .map(|(id, action)| id.unwrap_or_else(|| add(action)))
            .collect()
    }
}
