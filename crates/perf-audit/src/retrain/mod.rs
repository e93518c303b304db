//! Rehearsing the retraining loop.
