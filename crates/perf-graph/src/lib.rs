//! Causal graphs, d-separation, and whether a performative forecast is well-posed.
