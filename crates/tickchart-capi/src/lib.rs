//! `libtickchart`: the functions of `tickchart-ffi` as a shared and a static library.

pub use tickchart_ffi::*;
