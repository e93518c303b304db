//! `cargo xtask package`: the last commit, installed in each way that a user would. It publishes
//! nothing.

mod archives;
mod examples;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::python::Venv;
use crate::shell;
use archives::Unpacked;

/// The crates that a user may depend on alone.
const CORE: [&str; 4] = ["perf-graph", "perf-models", "perf-scoring", "perf-train"];

const PYTHON_PACKAGE: &str = "crates/perf-py";
const PIP_INSTALL: [&str; 4] = ["-m", "pip", "install", "--quiet"];

/// Packages the working tree's crates and checks their contents. It compiles nothing.
pub fn check_contents() -> Result<()> {
    archives::unpack(shell::root(), tempfile::tempdir()?.path()).map(drop)
}

pub fn run() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let user = User::new(scratch.path())?;
    let crates = archives::unpack(&user.clone, user.folder)?;
    println!("ok    {} crates package", crates.len());

    for name in CORE {
        (user.run_examples(name)).with_context(|| format!("depending on {name} alone"))?;
        println!("ok    {name} alone runs its first examples");
    }

    user.install(
        "from-git",
        ["--git", &user.url, "perf-cli"].map(String::from),
    )?;
    println!("ok    the command installs from git");
    user.install("from-packages", as_registry(&crates))?;
    println!("ok    the command installs from the packages");

    let sdist = user.sdist()?;
    user.pip_install("venv-checkout", &user.clone.join(PYTHON_PACKAGE))?;
    println!("ok    the Python package installs from a checkout");
    user.pip_install("venv-sdist", &sdist)?;
    println!("ok    the Python package installs from its sdist");
    Ok(())
}

/// The arguments that install the command with the packages in the registry's place.
fn as_registry(crates: &[Unpacked]) -> impl Iterator<Item = String> {
    crates.iter().map(|Unpacked { name, folder }| {
        let folder = folder.display().to_string();
        match name.as_str() {
            "perf-cli" => format!("--path={folder}"),
            _ => format!(
                "--config=patch.crates-io.{name}.path={}",
                Value::from(folder)
            ),
        }
    })
}

/// Someone who has a clone's URL, and a folder outside the checkout.
struct User<'a> {
    folder: &'a Path,
    clone: PathBuf,
    url: String,
}

impl<'a> User<'a> {
    fn new(folder: &'a Path) -> Result<Self> {
        let clone = folder.join("performative");
        shell::run(
            shell::command("git")
                .args(["clone", "--quiet", "."])
                .arg(&clone),
        )?;
        let path = clone.display().to_string().replace('\\', "/");
        let url = format!("file:///{}", path.trim_start_matches('/'));
        Ok(Self { folder, clone, url })
    }

    /// All builds share one folder and cargo's own dev profile, so dependencies compile once.
    fn building(&self, mut command: Command) -> Command {
        command
            .current_dir(self.folder)
            .env("CARGO_TARGET_DIR", shell::root().join("target/as-a-user"))
            .env("CARGO_PROFILE_DEV_OPT_LEVEL", "0")
            .env("CARGO_PROFILE_DEV_DEBUG", "false")
            .env("CARGO_INCREMENTAL", "0")
            .env("MATURIN_PEP517_ARGS", "--profile=dev");
        command
    }

    fn cargo(&self, args: &str) -> Command {
        self.building(shell::cargo(args))
    }

    /// Runs the first example of the README and of the rustdoc, with no other dependency.
    fn run_examples(&self, name: &str) -> Result<()> {
        let project = format!("uses-{name}");
        shell::run(self.cargo("new --quiet --vcs none").arg(&project))?;
        let project = self.folder.join(project);
        let mut add = self.cargo("add --quiet --git");
        shell::run(add.args([&self.url, name]).current_dir(&project))?;
        for file in ["README.md", "src/lib.rs"] {
            let text = fs::read_to_string(self.clone.join("crates").join(name).join(file))?;
            let program = examples::first(&text).with_context(|| format!("{file} has none"))?;
            fs::write(project.join("src/main.rs"), program)?;
            shell::run(self.cargo("run --quiet").current_dir(&project))
                .with_context(|| format!("the example in {file}"))?;
        }
        Ok(())
    }

    fn install(&self, root: &str, source: impl IntoIterator<Item = String>) -> Result<()> {
        let root = self.folder.join(root);
        let mut install = self.cargo("install --quiet --debug --root");
        shell::run(install.arg(&root).args(source))?;
        try_command(&root.join("bin/performative"))
    }

    /// Builds the Python package's source distribution.
    fn sdist(&self) -> Result<PathBuf> {
        let venv = Venv::create(&self.folder.join("venv-build"), 11)?;
        shell::run(venv.python().args(PIP_INSTALL).arg("build"))?;
        let (mut build, made) = (self.building(venv.python()), self.folder.join("sdist"));
        build.args(["-m", "build", "--quiet", "--sdist", "--outdir"]);
        shell::output(build.arg(&made).arg(self.clone.join(PYTHON_PACKAGE)))?;
        let sdist = fs::read_dir(made)?.next().context("no sdist was built")?;
        Ok(sdist?.path())
    }

    fn pip_install(&self, venv: &str, source: &Path) -> Result<()> {
        let venv = Venv::create(&self.folder.join(venv), 11)?;
        shell::run(self.building(venv.python()).args(PIP_INSTALL).arg(source))?;
        let example = "import doctest, performative as pf; \
            failed, tried = doctest.testmod(pf); assert tried and not failed";
        shell::run(venv.python().args(["-I", "-c", example]))?;
        try_command(&venv.script("performative"))
    }
}

/// Runs an installed command in an empty folder, where it has only what was built into it.
fn try_command(program: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let run = |args: &str| {
        shell::output(
            Command::new(program)
                .args(args.split(' '))
                .current_dir(&folder),
        )
    };
    run("demo")?;
    run("analyze pathology-2 --objective brier --html page.html")?;
    let page = fs::read_to_string(folder.path().join("page.html"))?;
    ensure!(page.contains("<svg"), "the page has no plot");

    let rows = "x,1,0.1\nx,0,0.1\n".repeat(500);
    fs::write(folder.path().join("log.csv"), format!("a,y,f\n{rows}"))?;
    let findings = run("audit log.csv --action a --outcome y --forecast f --json")?;
    let verdict = &serde_json::from_str::<Value>(&findings)?["verdict"];
    ensure!(
        verdict == "fail",
        "a wrong forecast got the verdict {verdict}"
    );
    Ok(())
}
