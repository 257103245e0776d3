//! Errors in Godot's output, each only once: a mistake in a script comes back in every frame and for every actor.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash};

use godot::global::{PrintLevel, PrintRecord, PrintSource, print_custom};
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use crate::abi::{Diagnostic, Result};

/// Names that a script makes up as it goes must not fill the memory.
const MOST_REMEMBERED: usize = 4096;

static REPORTED: Mutex<BTreeSet<u64>> = Mutex::new(BTreeSet::new());

pub fn is_first(key: impl Hash) -> bool {
    let mut reported = REPORTED.lock();
    if reported.len() == MOST_REMEMBERED {
        reported.clear();
    }
    reported.insert(FxBuildHasher.hash_one(key))
}

/// After a chart has changed, its mistakes are news again.
pub fn forget() {
    REPORTED.lock().clear();
}

fn print(level: PrintLevel, file: &str, line: u32, message: &str) {
    let source = Some(PrintSource { function: "Tickchart", file, line });
    print_custom(PrintRecord { level, message, rationale: None, source, editor_notify: false });
}

pub fn error(file: &str, line: u32, message: &str) {
    print(PrintLevel::Error, file, line, message);
}

pub fn warning(file: &str, message: &str) {
    print(PrintLevel::Warn, file, 1, message);
}

pub fn diagnostic(diagnostic: &Diagnostic) {
    let level = if diagnostic.is_error { PrintLevel::Error } else { PrintLevel::Warn };
    print(level, &diagnostic.file, diagnostic.line, diagnostic.rendered.trim_end());
}

/// Reports a failure, unless `subject` of the chart in `file` has failed in that way before.
pub fn once<T>(file: &str, subject: impl Hash, result: Result<T>) -> Option<T> {
    let report = |failure: crate::abi::Error| {
        // The numbers in a message may be other ones in each frame.
        let words = failure.message.replace(|letter: char| letter.is_ascii_digit() || "+-.".contains(letter), "");
        if is_first((file, subject, words)) {
            let place = if file.is_empty() { "Tickchart" } else { file };
            error(place, 1, &format!("{place}: {}", failure.message));
        }
    };
    result.map_err(report).ok()
}
