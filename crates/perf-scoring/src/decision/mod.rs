//! Valuing decisions, comparing forecasters and testing invariance.
