//! Whether a forecast is well-posed.
