//! Policies, responses, correctness, sampling and fixed points.

mod correctness;
mod fixed_points;
mod policies;
mod sampling;
