//! Counter-models: the constructive half of Theorem 1.
