//! The C ABI. cbindgen makes `include/tickchart.h` from these modules, in this order, with their comments.
//!
//! A pointer to one value is an `Option` of a reference, which C sees as a pointer that may be null. Only strings
//! and arrays arrive as raw pointers, and [`pointers`] turns those into references.

#![expect(unsafe_code, reason = "this is the C boundary")]
#![expect(non_camel_case_types, reason = "the types have their C names")]
#![cfg_attr(not(feature = "compiler"), allow(dead_code, reason = "the header has the same constants in every build"))]

mod catalog;
mod description;
mod pointers;
mod registry;

mod status;

mod value;

mod source;

mod load;

mod diagnostics;

mod info;

mod describe;

mod instances;

mod variables;

mod control;

mod fields;

mod jobs;

mod events;

mod bind;

mod rollback;

mod migrate;

mod record;

mod debugger;

mod native;

#[cfg(feature = "rust-names")]
pub use {
    bind::*, control::*, debugger::*, describe::*, diagnostics::*, events::*, fields::*, info::*, instances::*,
    jobs::*, load::*, migrate::*, record::*, registry::*, rollback::*, source::*, status::*, value::*, variables::*,
};

#[cfg(all(test, feature = "compiler"))]
mod steady_frame;
