//! The listener for `tickchart studio --attach`.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use crate::handles::tickchart_instance;
use crate::pointers::{Buffer, text};
use crate::status::{guard, tickchart_status};

#[cfg(feature = "debug")]
mod implementation {
    use std::io::ErrorKind;

    use crate::status::{Failure, Outcome, TICKCHART_INVALID_ARGUMENT, TICKCHART_IO_ERROR, TICKCHART_UNSUPPORTED};

    pub fn start(port: u16) -> Outcome<String> {
        tickchart::debugger::start(port).map_err(|error| {
            let status = match error.kind() {
                ErrorKind::InvalidInput => TICKCHART_INVALID_ARGUMENT,
                ErrorKind::Unsupported => TICKCHART_UNSUPPORTED,
                _ => TICKCHART_IO_ERROR,
            };
            Failure::new(status, format_args!("cannot listen on 127.0.0.1:{port}: {error}"))
        })
    }

    pub fn stop() -> Outcome {
        tickchart::debugger::stop();
        Ok(())
    }
}

#[cfg(not(feature = "debug"))]
mod implementation {
    use crate::status::{Failure, Outcome, TICKCHART_UNSUPPORTED};

    pub fn start(_port: u16) -> Outcome<String> {
        stop().map(|()| String::new())
    }

    pub fn stop() -> Outcome {
        Err(Failure::new(TICKCHART_UNSUPPORTED, "this build has no debugger"))
    }
}

/// Enough room for any address that `tickchart_debugger_start` gives, with its zero.
pub const TICKCHART_DEBUGGER_ADDRESS_CAPACITY: u32 = 128;

/// Starts listening on a loopback port, or on any free one for 0, and gives the address to print in the log for
/// `tickchart studio --attach ADDRESS`. The address holds a token; whoever has it can read all charts of this process,
/// and change none. If it is listening already, this gives the same address again.
///
/// A chart answers the studio at the end of a tick and never waits for it. A library built without the feature `debug`
/// gives `TICKCHART_UNSUPPORTED` here and in the next two functions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickchart_debugger_start(
    port: u16,
    buffer: *mut c_char,
    capacity: usize,
    length: Option<&mut MaybeUninit<usize>>,
) -> tickchart_status {
    guard(|| {
        // SAFETY: the host keeps the header's rules for pointers.
        let buffer = unsafe { Buffer::new(buffer.cast::<u8>(), capacity, length) }?;
        let address = implementation::start(port)?;
        debug_assert!(address.len() < TICKCHART_DEBUGGER_ADDRESS_CAPACITY as usize);
        buffer.fill_text(&address)
    })
}

/// Stops listening, and returns when the port is closed and the listener's thread has ended. Call it before the library
/// is unloaded. It does nothing if the debugger is off.
#[unsafe(no_mangle)]
pub extern "C" fn tickchart_debugger_stop() -> tickchart_status {
    guard(implementation::stop)
}

/// Names an instance for the studio's list, which shows the first 256 bytes. The debugger need not be on yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickchart_set_name(instance: tickchart_instance, name: *const c_char) -> tickchart_status {
    guard(|| {
        // SAFETY: the host keeps the header's rules for pointers.
        let name = unsafe { text("name", name) }?;
        instance.call(|chart, instance| chart.set_name(instance, name))
    })
}
