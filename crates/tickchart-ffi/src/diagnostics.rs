//! The errors and warnings of a thread's last load.

use std::cell::RefCell;
use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::ptr;

use tickchart::{Chart, Error};

use crate::pointers::produce_array;
use crate::status::tickchart_status;
use crate::strings::Strings;

/// Whether a diagnostic stops the chart from loading.
pub type tickchart_severity = i32;

pub const TICKCHART_SEVERITY_ERROR: tickchart_severity = 1;
pub const TICKCHART_SEVERITY_WARNING: tickchart_severity = 2;

/// An error or a warning. Lines and columns count characters from 1, and the end is exclusive.
#[repr(C)]
pub struct tickchart_diagnostic {
    /// The kind of mistake, such as "unknown-name".
    pub code: *const c_char,
    /// What is wrong, in one line.
    pub message: *const c_char,
    /// All of it for a console: the place, source excerpts and what to do.
    pub rendered: *const c_char,
    pub file: *const c_char,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
    pub severity: tickchart_severity,
    /// 0.
    pub reserved: u32,
}

#[derive(Default)]
struct Kept {
    list: Vec<tickchart_diagnostic>,
    _strings: Strings,
}

thread_local! {
    static LAST: RefCell<Kept> = RefCell::default();
}

fn replace(kept: Kept) {
    // A thread that is ending has no storage left; the status still tells.
    let _ = LAST.try_with(|last| last.replace(kept));
}

pub(crate) fn clear() {
    replace(Kept::default());
}

/// Keeps what the compiler said on the way to `outcome`.
#[cfg(feature = "compiler")]
pub(crate) fn keep(outcome: Result<&Chart, &Error>) {
    let tickchart::Diagnostics { list, sources } = match outcome {
        Ok(chart) => chart.warnings(),
        Err(Error::Compile(errors)) => errors,
        Err(_) => return clear(),
    };
    let mut strings = Strings::default();
    let convert = |diagnostic: &tickchart::Diagnostic| {
        let place = sources.location(diagnostic.span());
        tickchart_diagnostic {
            code: strings.intern(diagnostic.code),
            message: strings.intern(&diagnostic.message),
            rendered: strings.intern(&diagnostic.render(sources, false)),
            file: strings.intern(sources.path(place.file)),
            line: place.line,
            column: place.column,
            end_line: place.end_line,
            end_column: place.end_column,
            severity: match diagnostic.severity {
                tickchart::Severity::Error => TICKCHART_SEVERITY_ERROR,
                tickchart::Severity::Warning => TICKCHART_SEVERITY_WARNING,
            },
            reserved: 0,
        }
    };
    replace(Kept { list: list.iter().map(convert).collect(), _strings: strings });
}

#[cfg(not(feature = "compiler"))]
pub(crate) fn keep(_outcome: Result<&Chart, &Error>) {}

/// The errors and warnings of this thread's last load or reload, in source order. One that succeeds can have
/// warnings. They are valid until the thread's next load or reload.
#[unsafe(no_mangle)]
pub extern "C" fn tickchart_last_diagnostics(
    out: Option<&mut MaybeUninit<*const tickchart_diagnostic>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> tickchart_status {
    produce_array(out, count, || Ok(LAST.try_with(|last| ptr::from_ref(&*last.borrow().list)).unwrap_or(&[])))
}
