//! Room for work that recurses as deeply as a chart nests.

use std::{io, panic, thread};

/// Enough to parse the deepest chart that the limits allow. Only the part that is used takes memory.
pub const STACK_BYTES: usize = 64 << 20;

/// Does the work on a thread of its own, and waits for it.
pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, String> {
    let outcome: io::Result<_> =
        thread::scope(|scope| Ok(thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?.join()));
    let joined = outcome.map_err(|error| format!("cannot start a thread: {error}"))?;
    Ok(joined.unwrap_or_else(|payload| panic::resume_unwind(payload)))
}
