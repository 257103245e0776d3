//! `tickchart new`.
