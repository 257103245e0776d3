//! Records an instance to a file.

use std::ffi::c_char;

use crate::handles::tickchart_instance;
use crate::pointers::text;
use crate::status::{guard, tickchart_status};

/// Writes an instance as it is now, and from then on all that is done to it, to a `.jsonl` trace that
/// `tickchart test` replays. It is for debugging: each step of that instance allocates and writes a line.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickchart_record(instance: tickchart_instance, path: *const c_char) -> tickchart_status {
    guard(|| {
        // SAFETY: the host keeps the header's rules for pointers.
        let path = unsafe { text("path", path) }?;
        instance.with(|loaded, instance| loaded.recordings.start(&mut loaded.chart, instance, path))
    })
}

/// Closes an instance's recording, as destroying it does, and tells whether it is complete.
#[unsafe(no_mangle)]
pub extern "C" fn tickchart_stop_recording(instance: tickchart_instance) -> tickchart_status {
    guard(|| instance.with(|loaded, instance| loaded.recordings.stop(&mut loaded.chart, instance)))
}
