//! "Did you mean", for the names that Godot gives as strings of their own.

use tickchart_program::suggest;

pub fn closest(name: &str, candidates: impl Iterator<Item = String>) -> Option<String> {
    let candidates: Vec<String> = candidates.collect();
    suggest::closest(name, candidates.iter().map(String::as_str)).map(str::to_owned)
}

/// The end of a message about an unknown name.
pub fn hint(name: &str, candidates: impl Iterator<Item = String>) -> String {
    suggest::hint(closest(name, candidates).as_deref())
}
