//! d-separation beside the `cifly` crate, and how reading a graph and answering scale with its size.

#[path = "../src/bin/graph/workload.rs"]
mod workload;

use std::time::Duration;

use anyhow::{Result, ensure};
use criterion::{BenchmarkId, Criterion, Throughput};
use perf_graph::{Graph, Question};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use workload::{Workload, random_graph};

fn main() -> Result<()> {
    let mut criterion = (Criterion::default().sample_size(10))
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    separation(&mut criterion)?;
    scaling(&mut criterion)?;
    criterion.final_summary();
    Ok(())
}

fn separation(criterion: &mut Criterion) -> Result<()> {
    for (nodes, arcs, queries) in [(37, 46, 1000), (1_041, 1_397, 200), (100_000, 250_000, 10)] {
        let mut group = criterion.benchmark_group(format!("d-separation/{nodes} nodes"));
        group.throughput(Throughput::Elements(queries as u64));
        for kind in ["random", "separated"] {
            let workload = Workload::new(nodes, arcs, queries, kind)?;
            ensure!(workload.ours()? == workload.cifly()?, "the answers differ");
            group.bench_function(BenchmarkId::new(kind, "ours"), |b| {
                b.iter(|| workload.ours())
            });
            group.bench_function(BenchmarkId::new(kind, "cifly"), |b| {
                b.iter(|| workload.cifly())
            });
        }
        group.finish();
    }
    Ok(())
}

/// Linear time shows as a throughput that holds up from one size to the next.
fn scaling(criterion: &mut Criterion) -> Result<()> {
    for nodes in [10_000, 1_000_000] {
        let graph = random_graph(nodes, nodes * 5 / 2, &mut ChaCha8Rng::seed_from_u64(0))?;
        let (text, outcome) = (graph.to_dagitty(), format!("v{}", nodes - 1));
        let question = Question::named(&graph, "v0", &[&outcome], &[])?;
        let search = question.separators();

        let mut group = criterion.benchmark_group(format!("graph/{nodes} nodes"));
        group.throughput(Throughput::Elements(nodes as u64));
        group.bench_function("parse", |b| b.iter(|| text.parse::<Graph>()));
        group.bench_function("verdict", |b| b.iter(|| question.verdict()));
        group.bench_function("minimal separator", |b| b.iter(|| search.minimal()));
        group.bench_function("smallest separator", |b| b.iter(|| search.smallest()));
        group.finish();
    }
    Ok(())
}
