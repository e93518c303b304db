//! For every ill-posed question, a model of its graph in which no forecast is correct.
//!
//! This makes one half of Theorem 1 constructive. The construction is ours and not the paper's,
//! and also covers the graphs that the paper leaves out, in which an outcome causes a given node.
//!
//! Project the graph onto the forecast's rule θ, the given nodes A and the outcomes. An open path
//! there is θ → Y, or θ → A₁ ↔ … ↔ Aₖ followed by ↔ Y or ← Y. Put a fair hidden coin on each ↔
//! (in the ← case, Y is itself one), and make each node on the path the exclusive or of what points
//! at it along the path. Every other node is 0, and θ feeds in one bit:
//!
//! ```text
//! g(F) = 1 if F(Y = 1 | A = 0…0) ≤ ½, and otherwise 0
//! ```
//!
//! Each coin enters two nodes, so the coins cancel: Y = g(F) ⊕ A₁ ⊕ … ⊕ Aₖ. The action 0…0 has
//! probability 2⁻ᵏ, and after it Y = g(F), which is at least ½ away from the forecast.
//!
//! ```
//! use perf_models::perf_graph::{Graph, Question};
//! use perf_models::{Conditional, counter::CounterModel};
//!
//! // Staff act on the forecast, and on something private that also affects the outcome.
//! let graph: Graph = "Forecast -> Treatment -> Death; Treatment <-> Death".parse()?;
//! let question = Question::named(&graph, "Forecast", &["Death"], &["Treatment"])?;
//! let counter = CounterModel::new(&question)?.expect("the forecast is ill-posed");
//! assert_eq!(counter.to_string(), "Treatment = g(F) ⊕ coin1\nDeath = coin1\n");
//!
//! // Say that the untreated are at low risk, and all of them die.
//! let (model, forecast) = (counter.model()?, Conditional::bernoulli([0.3, 0.6])?);
//! let joint = model.intervene(&forecast)?;
//! assert_eq!((joint.branches()[0].weight, joint.branches()[0].law.p()), (0.5, 1.0));
//! assert!(!model.correctness(&forecast)?.observational);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(test)]
mod tests;

use std::fmt;

use perf_graph::{Arrow, Node, Projection, Question};

use crate::law::Bernoulli;
use crate::{Conditional, Error, Field, Forecast, Model, Policy, Response, Result};

/// The most given nodes for which [`CounterModel::model`] lists the 2ⁿ actions.
pub const MAX_GIVEN: usize = 16;

/// Equations on a question's projected graph under which every forecast is wrong, even about the
/// actions that it leads to. It displays as those equations, one a line.
///
/// The model lives on the projected graph, so it also fixes how the forecast uses its inputs.
#[derive(Clone, Debug)]
pub struct CounterModel {
    projection: Projection,
    outcome: Node,
    equations: Vec<Equation>,
}

/// A binary node as the exclusive or of its inputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Equation {
    /// The node, in the projected graph.
    pub node: Node,
    /// One or two inputs.
    pub inputs: Vec<Input>,
}

/// A bit that an [`Equation`] reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// g(F), which comes from the forecast's rule.
    Signal,
    /// A fair hidden coin, numbered from 1.
    Coin(usize),
    /// A parent in the projected graph.
    Parent(Node),
}

impl CounterModel {
    /// The counter-model for `question`, or `None` if it is well-posed and so has none.
    ///
    /// # Errors
    /// When the projected graph is past one of `perf_graph`'s limits.
    pub fn new(question: &Question<'_>) -> perf_graph::Result<Option<Self>> {
        let projection = question.projection()?;
        let Projection {
            graph,
            rule,
            outcomes,
            given,
        } = &projection;
        let Some(path) = graph.open_path(&[*rule], outcomes, given)? else {
            return Ok(None);
        };

        let (nodes, arrows) = (path.nodes(), path.arrows());
        let outcome = nodes[arrows.len()];
        let equation = |at: usize| {
            // Coin i lies on the edge that leaves the i-th node after θ.
            let behind = if at == 1 {
                Input::Signal
            } else {
                Input::Coin(at - 1)
            };
            let ahead = arrows.get(at).map(|arrow| match arrow {
                Arrow::Backward => Input::Parent(outcome),
                _ => Input::Coin(at),
            });
            Equation {
                node: nodes[at],
                inputs: [behind].into_iter().chain(ahead).collect(),
            }
        };
        let mut equations: Vec<Equation> = (1..nodes.len()).map(equation).collect();
        if arrows.last() == Some(&Arrow::Backward) {
            equations.rotate_right(1);
        }
        Ok(Some(Self {
            projection,
            outcome,
            equations,
        }))
    }

    /// The graph that the model lives on, and that its nodes belong to.
    pub fn projection(&self) -> &Projection {
        &self.projection
    }

    /// The outcome that no forecast gets right. Any other outcome is always 0.
    pub fn outcome(&self) -> Node {
        self.outcome
    }

    /// One equation for each node on the open path, with causes first. Every other node is 0.
    pub fn equations(&self) -> &[Equation] {
        &self.equations
    }

    /// The equations solved, as a model for forecasts of [`outcome`](Self::outcome).
    ///
    /// An action is a value of all the given nodes: its bit i is that of `projection().given[i]`.
    ///
    /// # Errors
    /// When there are more than [`MAX_GIVEN`] given nodes.
    pub fn model<T: Field>(&self) -> Result<Model<Conditional<Bernoulli<T>>>> {
        let given = &self.projection.given;
        Error::unless_at_most("given nodes", given.len(), MAX_GIVEN)?;
        let bit = |equation: &Equation| given.iter().position(|&node| node == equation.node);
        let on_path = self
            .equations
            .iter()
            .filter_map(bit)
            .map(|bit| 1 << bit)
            .sum();
        let parity = Parity {
            actions: 1 << given.len(),
            on_path,
        };
        Ok(Model::new(parity, parity))
    }
}

impl fmt::Display for CounterModel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |node| self.projection.graph.name(node);
        for Equation { node, inputs } in &self.equations {
            let inputs = inputs.iter().map(|&input| match input {
                Input::Signal => "g(F)".into(),
                Input::Coin(number) => format!("coin{number}"),
                Input::Parent(parent) => name(parent).into(),
            });
            writeln!(
                formatter,
                "{} = {}",
                name(*node),
                inputs.collect::<Vec<String>>().join(" ⊕ ")
            )?;
        }
        Ok(())
    }
}

/// The given nodes on the path are independent fair bits, and the outcome is their parity ⊕ g(F).
#[derive(Clone, Copy)]
struct Parity {
    actions: usize,
    /// The bits of an action that belong to nodes on the path.
    on_path: usize,
}

impl Parity {
    fn occurs(self, action: usize) -> bool {
        action & !self.on_path == 0
    }
}

impl<T: Field> Policy<Conditional<Bernoulli<T>>> for Parity {
    fn weights(&self, _forecast: &Conditional<Bernoulli<T>>) -> Result<Vec<T>> {
        let share = T::ratio(1, 1 << self.on_path.count_ones());
        let weight = |action| {
            if self.occurs(action) {
                share.clone()
            } else {
                T::zero()
            }
        };
        Ok((0..self.actions).map(weight).collect())
    }

    fn reaches(&self, action: usize, _actions: usize) -> bool {
        self.occurs(action)
    }
}

impl<T: Field> Response<Conditional<Bernoulli<T>>> for Parity {
    fn law(&self, action: usize, forecast: &Conditional<Bernoulli<T>>) -> Result<Bernoulli<T>> {
        let signal = forecast.given(0)?.p() <= T::ratio(1, 2);
        let odd = (action & self.on_path).count_ones() % 2 == 1;
        Bernoulli::new(T::count(usize::from(signal != odd)))
    }
}
