//! The classical rules, one at a time and in batches.

mod batches;
mod pitfalls;
mod properties;
mod reference;

#[track_caller]
fn assert_close(got: f64, want: f64, tolerance: f64) {
    let close = want.is_finite() && (got - want).abs() <= tolerance * want.abs();
    assert!(got == want || close, "{got:e} is not {want:e}");
}
