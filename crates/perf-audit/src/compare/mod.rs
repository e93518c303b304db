//! Two forecasters side by side.
