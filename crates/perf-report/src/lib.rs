//! Findings of the performative command as text, HTML and SVG.
