//! A crate's first example, as a program.

/// The first Rust block of a README, or of the doc comment that opens a source file.
pub fn first(text: &str) -> Option<String> {
    let is_source = text.starts_with("//!");
    let mut lines = text.lines().map_while(|line| match is_source {
        true => line.strip_prefix("//!").map(str::trim_start),
        false => Some(line),
    });
    let code = loop {
        let language = lines.find_map(|line| line.strip_prefix("```"))?;
        let block = lines.by_ref().take_while(|&line| line != "```");
        // rustdoc runs the lines that it hides.
        let block: Vec<&str> = block
            .map(|line| line.strip_prefix("# ").unwrap_or(line))
            .collect();
        if ["", "rust"].contains(&language) {
            break block.join("\n");
        }
    };
    Some(if code.contains("fn main") {
        code
    } else if code.ends_with("(())") {
        format!("fn main() -> Result<(), impl std::fmt::Debug> {{\n{code}\n}}")
    } else {
        format!("fn main() {{\n{code}\n}}")
    })
}

#[cfg(test)]
mod tests {
    use super::first;

    #[test]
    fn the_first_rust_block_is_taken_with_its_hidden_lines() {
        let readme = "```sh\ncargo add\n```\n```rust\nfn main() {}\n```\n```rust\nlater\n```";
        assert_eq!(first(readme).unwrap(), "fn main() {}");
        let source = "//! Task\n//! ```\n//! go()?;\n//! # Ok::<(), E>(())\n//! ```";
        assert!(
            first(source)
                .unwrap()
                .ends_with("{\ngo()?;\nOk::<(), E>(())\n}")
        );
        assert_eq!(first("//! No example.\n\n/// ```\n/// item\n/// ```"), None);
    }
}
