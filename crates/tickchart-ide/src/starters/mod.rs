//! Starting charts.
