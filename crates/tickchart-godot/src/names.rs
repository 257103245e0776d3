//! Which names a chart cannot have on a node, and guesses at misspelt ones.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// The list is fixed, and shared with `tickchart gen gdscript`, so that a name is the same in every version of Godot.
static RESERVED: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    let lines = include_str!("../../tickchart-codegen/src/gdscript_reserved.txt").lines();
    lines.filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).collect()
});

pub fn is_reserved(name: &str) -> bool {
    RESERVED.contains(name)
}

pub fn identifier(name: &str) -> String {
    let lead = if name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') { "" } else { "_" };
    format!("{lead}{}", name.replace(|character: char| !character.is_ascii_alphanumeric(), "_"))
}

pub fn nearest(name: &str, candidates: impl Iterator<Item = String>) -> Option<String> {
    let plain = |text: &str| text.to_lowercase().replace('_', "");
    let wanted = plain(name);
    let scored = candidates.map(|candidate| (strsim::osa_distance(&wanted, &plain(&candidate)), candidate));
    scored.min().filter(|(distance, _)| *distance <= wanted.len() / 3).map(|(_, candidate)| candidate)
}

/// The end of a message about an unknown name.
pub fn suggestion(name: &str, candidates: impl Iterator<Item = String>) -> String {
    nearest(name, candidates).map(|nearest| format!("; did you mean `{nearest}`?")).unwrap_or_default()
}
