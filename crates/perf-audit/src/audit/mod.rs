//! Whether a forecast is right for the actions taken, judged from its log.
