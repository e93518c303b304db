//! Tests of `perf-graph` through its public interface.

mod definitions;
mod pitfalls;
mod reference;
mod round_trip;
mod syntax;

use perf_graph::{Error, Graph, Node};

fn graph(text: &str) -> Graph {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

/// The nodes named by the words of `names`.
fn nodes(graph: &Graph, names: &str) -> Vec<Node> {
    graph
        .select(&names.split_whitespace().collect::<Vec<_>>())
        .unwrap()
}

/// The line, column and cause of the error in `text`.
fn fault(text: &str) -> (usize, usize, Error) {
    match perf_graph::parse(text) {
        Err(Error::InText { place, fault }) => (place.line, place.column, *fault),
        other => panic!("{text} gave {other:?}"),
    }
}
