//! Both sides of the graph suite: `perf-graph`, and the `cifly` crate.

mod workload;

use perf_benches::Case;
use workload::Workload;

fn main() -> anyhow::Result<()> {
    let case = Case::from_args()?;
    let (nodes, arcs) = (case.setting("nodes")?, case.setting("arcs")?);
    let kind: String = case.setting("kind")?;
    let workload = Workload::new(nodes, arcs, case.setting("queries")?, &kind)?;
    match case.name() {
        "ours" => case.time(|| workload.ours()),
        "cifly" => case.time(|| workload.cifly()),
        other => anyhow::bail!("no case is called {other}"),
    }
}
