//! Virtual environments for the tasks that need Python.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::shell;

/// How long an installation counts as having the newest releases.
const FRESH: Duration = Duration::from_secs(24 * 60 * 60);

const PYTHON: &str = if cfg!(windows) {
    "Scripts/python.exe"
} else {
    "bin/python"
};

/// A virtual environment.
pub struct Venv {
    python: PathBuf,
}

impl Venv {
    /// Makes or updates the environment in `folder`, with Python 3.`least_minor` or later.
    /// Relative paths start at the root of the repository.
    pub fn prepare(folder: &Path, least_minor: u32, requirements: &str) -> Result<Self> {
        let folder = shell::root().join(folder);
        fs::create_dir_all(&folder)?;
        // Checkouts may share the folder, so they install one at a time.
        let lock = File::create(folder.join("install.lock"))?;
        lock.lock()?;

        let python = folder.join(PYTHON);
        let stamp = folder.join("installed.txt");
        let usable = is_recent(&python, least_minor);
        if !usable || !stamp.exists() {
            Self::create(&folder, least_minor)?;
        }
        let venv = Self { python };
        let wanted = fs::read_to_string(shell::root().join(requirements))?;
        let installed = stamp.metadata().and_then(|file| file.modified()).ok();
        let fresh = installed.is_some_and(|time| time.elapsed().is_ok_and(|age| age < FRESH));
        if !(usable && fresh && fs::read_to_string(&stamp)? == wanted) {
            eprintln!("Installing {requirements} into {}", folder.display());
            let install = [
                "-m",
                "pip",
                "install",
                "--quiet",
                "--upgrade",
                "--requirement",
            ];
            shell::run(venv.python().args(install).arg(requirements))?;
            fs::write(stamp, wanted)?;
        }
        Ok(venv)
    }

    /// Makes an environment in `folder`, and installs nothing.
    pub fn create(folder: &Path, least_minor: u32) -> Result<Self> {
        let mut create = shell::command(interpreter(least_minor)?);
        shell::run(create.args(["-m", "venv"]).arg(folder))?;
        let python = folder.join(PYTHON);
        Ok(Self { python })
    }

    /// A command that a package has installed in the environment.
    pub fn script(&self, name: &str) -> PathBuf {
        self.python.with_file_name(name)
    }

    /// The environment's interpreter.
    pub fn python(&self) -> Command {
        shell::command(&self.python)
    }
}

fn interpreter(least_minor: u32) -> Result<OsString> {
    if let Some(named) = std::env::var_os("PYTHON") {
        let recent = is_recent(&named, least_minor);
        ensure!(
            recent,
            "PYTHON is {named:?}, which is not Python 3.{least_minor} or later"
        );
        return Ok(named);
    }
    let numbered = (least_minor..20).map(|minor| format!("python3.{minor}"));
    let mut names = ["python3".into(), "python".into()]
        .into_iter()
        .chain(numbered);
    (names
        .find(|name| is_recent(name, least_minor))
        .map(OsString::from))
    .with_context(|| format!("no Python 3.{least_minor} or later is on PATH; set PYTHON to one"))
}

fn is_recent(program: impl AsRef<OsStr>, least_minor: u32) -> bool {
    let check = format!("import sys; sys.exit(sys.version_info < (3, {least_minor}))");
    let output = shell::command(program).args(["-c", &check]).output();
    output.is_ok_and(|output| output.status.success())
}
