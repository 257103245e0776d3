//! Lays out a chart and draws it as SVG.
