//! `tickchart fmt`.
