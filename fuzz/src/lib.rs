//! What the fuzz targets share. A finding is a panic, a crash, a timeout or a run out of memory.

pub mod calls;
pub mod cbor;
pub mod exercise;
pub mod samples;
pub mod source;
