//! Findings as JSON, with infinities kept.

use ciborium::Value as Tree;
use serde::Serialize;
use serde::ser::Error as _;
use serde_json::Value;

/// The JSON of `findings`, with every infinity as `"inf"` or `"-inf"` and NaN as `null`.
///
/// `serde_json` alone writes all three as `null`. Fields need no attribute, and keep their order.
///
/// ```
/// let json = perf_audit::json::to_value(&[0.1, f64::INFINITY, f64::NEG_INFINITY])?;
/// assert_eq!(json.to_string(), r#"[0.1,"inf","-inf"]"#);
/// # Ok::<(), serde_json::Error>(())
/// ```
pub fn to_value<T: Serialize + ?Sized>(findings: &T) -> serde_json::Result<Value> {
    // CBOR's tree is JSON's with every float allowed, so it carries the infinities this far.
    let mut tree = Tree::serialized(findings).map_err(serde_json::Error::custom)?;
    name_infinities(&mut tree);
    serde_json::to_value(tree)
}

fn name_infinities(tree: &mut Tree) {
    match tree {
        Tree::Float(number) if number.is_infinite() => *tree = Tree::Text(number.to_string()),
        Tree::Array(items) => items.iter_mut().for_each(name_infinities),
        Tree::Map(fields) => fields
            .iter_mut()
            .for_each(|(_, value)| name_infinities(value)),
        _ => {}
    }
}
