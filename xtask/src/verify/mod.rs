//! `cargo xtask verify`: runs the shipped code against every theorem and worked example.

mod analysis;
mod estimators;
mod objectives;
mod separation;
mod training;

use anyhow::{Result, ensure};
use rayon::prelude::*;

/// One line of the output.
pub struct Claim {
    /// The result that the claim belongs to, such as "Theorem 2" or "Theorem 2 control".
    pub topic: &'static str,
    /// What is claimed, in a few words.
    pub statement: &'static str,
    /// Returns how many models it tried, or an error that shows the model which broke the claim.
    pub check: fn() -> Result<u64>,
}

/// Checks every claim, or those whose topic contains `only`.
pub fn run(only: Option<&str>) -> Result<()> {
    let wanted = only.unwrap_or_default().to_lowercase();
    let groups = [
        separation::CLAIMS,
        objectives::CLAIMS,
        estimators::CLAIMS,
        training::CLAIMS,
        analysis::CLAIMS,
    ];
    let claims: Vec<&Claim> = (groups.into_iter().flatten())
        .filter(|claim| claim.topic.to_lowercase().contains(&wanted))
        .collect();
    ensure!(!claims.is_empty(), "no topic contains {wanted:?}");

    let results: Vec<Result<u64>> = (claims.par_iter().with_max_len(1)).map(tried).collect();
    let width = claims.iter().map(|claim| claim.topic.len()).max();
    let width = width.unwrap_or_default();
    for (claim, result) in claims.iter().zip(&results) {
        let (topic, statement) = (claim.topic, claim.statement);
        match result {
            Ok(1) => println!("ok    {topic:width$}  {statement} (1 model)"),
            Ok(models) => println!("ok    {topic:width$}  {statement} ({models} models)"),
            Err(why) => println!("FAIL  {topic:width$}  {statement}: {why:#}"),
        }
    }
    let failed = results.iter().filter(|result| result.is_err()).count();
    println!("{} passed, {failed} failed", results.len() - failed);
    ensure!(failed == 0, "not every claim holds");
    Ok(())
}

fn tried(claim: &&Claim) -> Result<u64> {
    let models = (claim.check)()?;
    ensure!(models > 0, "no model was tried");
    Ok(models)
}
