//! The crates as a registry would get them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::shell;

const LICENCES: [&str; 2] = ["LICENSE-MIT", "LICENSE-APACHE"];
const METADATA: [&str; 6] = [
    "description",
    "license",
    "readme",
    "keywords",
    "categories",
    "rust_version",
];

/// crates.io takes no more keywords, and no more categories.
const MAX_TAGS: usize = 5;

/// A crate's package, unpacked.
pub struct Unpacked {
    pub name: String,
    pub folder: PathBuf,
}

/// Packages each crate of `workspace` that may be published, unpacks it `into` a folder, and checks it.
pub fn unpack(workspace: &Path, into: &Path) -> Result<Vec<Unpacked>> {
    let mut metadata = shell::cargo("metadata --no-deps --format-version 1");
    let metadata: Value = serde_json::from_str(&shell::output(metadata.current_dir(workspace))?)?;
    let manifests = metadata["packages"].as_array().into_iter().flatten();
    let manifests: Vec<&Value> = manifests.filter(|one| one["publish"].is_null()).collect();
    let text = |manifest: &Value, key: &str| manifest[key].as_str().unwrap_or_default().to_owned();

    let mut package = shell::cargo("package --quiet --no-verify --allow-dirty --target-dir");
    package.arg(into).current_dir(workspace);
    package.args(
        manifests
            .iter()
            .map(|one| format!("--package={}", text(one, "name"))),
    );
    shell::run(&mut package)?;

    let (mut crates, mut all_faults) = (Vec::new(), Vec::new());
    for manifest in manifests {
        let name = text(manifest, "name");
        let stem = format!("{name}-{}", text(manifest, "version"));
        let mut tar = shell::command("tar");
        shell::run(
            tar.args(["-xzf", &format!("package/{stem}.crate")])
                .current_dir(into),
        )?;
        let folder = into.join(stem);
        all_faults.extend(faults(manifest, &folder).map(|fault| format!("{name} {fault}")));
        crates.push(Unpacked { name, folder });
    }
    ensure!(all_faults.is_empty(), "\n  {}", all_faults.join("\n  "));
    Ok(crates)
}

fn faults(manifest: &Value, folder: &Path) -> impl Iterator<Item = String> {
    let metadata = METADATA.iter().filter_map(|&key| match &manifest[key] {
        Value::Null => Some(format!("has no {key}")),
        Value::Array(tags) if !(1..=MAX_TAGS).contains(&tags.len()) => Some(format!(
            "has {} {key}, but needs 1 to {MAX_TAGS}",
            tags.len()
        )),
        _ => None,
    });
    // They are links in the repository, and a checkout without links has only the paths.
    let differs = move |licence: &&&str| {
        fs::read(folder.join(licence)).ok() != fs::read(shell::root().join(licence)).ok()
    };
    let licences = LICENCES.iter().filter(differs);
    metadata.chain(licences.map(|licence| format!("lacks the text of {licence}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missing_metadata_and_licence_texts_are_named() {
        let folder = tempfile::tempdir().unwrap();
        fs::copy(
            shell::root().join(LICENCES[0]),
            folder.path().join(LICENCES[0]),
        )
        .unwrap();
        fs::write(folder.path().join(LICENCES[1]), "../../LICENSE-APACHE").unwrap();
        let manifest = serde_json::json!({
            "description": "A", "license": "MIT", "rust_version": "1.89",
            "keywords": [], "categories": ["science"],
        });
        let expected = [
            "has no readme",
            "has 0 keywords, but needs 1 to 5",
            "lacks the text of LICENSE-APACHE",
        ];
        assert_eq!(
            faults(&manifest, folder.path()).collect::<Vec<_>>(),
            expected
        );
    }
}
