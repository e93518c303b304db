//! Were the decisions good, and is the response invariant?
