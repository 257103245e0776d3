//! A stack deep enough for the deepest chart that the limits allow, whatever stack the host's thread has.

use std::sync::Mutex;
use std::thread;

use crate::report::Report;
use crate::{Diagnostic, Span};

/// Only the part that is used takes memory.
const STACK_BYTES: usize = 64 << 20;

/// Runs `work` on a thread of its own and waits for it; where there are no threads, runs it here. If that
/// fails, the error is reported at `span`.
pub fn on_deep_stack<T: Send>(
    report: &mut Report,
    span: Span,
    work: impl FnOnce(&mut Report) -> T + Send,
) -> Option<T> {
    let outcome = {
        let job = Mutex::new(Some((work, &mut *report)));
        let run = || job.lock().ok()?.take().map(|(work, report)| work(report));
        thread::scope(|scope| match thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run) {
            Ok(worker) => worker.join().map_err(|_| "the compiler failed; this is a bug in Tickchart".to_owned()),
            Err(_) if cfg!(target_family = "wasm") => Ok(run()),
            Err(cause) => Err(format!("the compiler could not start its thread: {cause}")),
        })
    };
    outcome.map_err(|message| report.push(Diagnostic::error("internal", message, span))).ok()?
}
