//! "Did you mean", for every message about an unknown name.

/// Longer names are not compared, since that takes time in the square of their length.
const LONGEST: usize = 64;

/// The candidate that `written` is most likely a misspelling of.
///
/// Letter case is ignored, and one character in four may be wrong, missing, extra or swapped.
pub fn closest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    closest_spelling(written, candidates.into_iter().map(|name| (name, name)))
}

/// Like [`closest`], but `written` may also be close to the last part of a dotted path, or be that part.
pub fn closest_path<'a>(written: &str, paths: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let spellings = |path: &'a str| [(path, path), (path.rsplit('.').next().unwrap_or(path), path)];
    closest_spelling(written, paths.into_iter().flat_map(spellings))
}

/// The end of a message about an unknown name: "; did you mean `name`?", or nothing.
pub fn hint(suggestion: Option<&str>) -> String {
    suggestion.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// Each candidate is a spelling to compare, and the name to suggest for it.
fn closest_spelling<'a>(written: &str, candidates: impl Iterator<Item = (&'a str, &'a str)>) -> Option<&'a str> {
    let allowed = written.len().div_ceil(4).min(written.len().saturating_sub(1));
    let lower = written.get(..written.len().min(LONGEST))?.to_ascii_lowercase();
    candidates
        .filter(|(spelling, name)| {
            *name != written && spelling.len() <= LONGEST && spelling.len().abs_diff(written.len()) <= allowed
        })
        .map(|(spelling, name)| (strsim::osa_distance(&lower, &spelling.to_ascii_lowercase()), name))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, name)| name)
}

/// Names in backticks, as in "`a`, `b` and `c`". A long list is cut short.
pub fn listing<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names: Vec<String> = names.into_iter().take(9).map(|name| format!("`{name}`")).collect();
    if let Some(ninth) = names.get_mut(8) {
        *ninth = "more".to_owned();
    }
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}
