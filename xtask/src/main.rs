//! The project's own tasks, run as `cargo xtask <task>`.

mod verify;

fn main() -> anyhow::Result<()> {
    verify::run(None)
}
