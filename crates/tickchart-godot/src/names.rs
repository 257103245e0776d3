//! Guesses at misspelt names.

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
