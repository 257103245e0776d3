//! "Did you mean".

/// Longer names are no typing slips, and comparing them is slow.
const LONGEST: usize = 64;

/// The candidate that `written` is most likely a slip for.
pub fn closest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let allowed = written.len().div_ceil(4).min(written.len().saturating_sub(1));
    let lower = written.get(..written.len().min(LONGEST))?.to_ascii_lowercase();
    candidates
        .into_iter()
        .filter(|name| *name != written && name.len() <= LONGEST && name.len().abs_diff(written.len()) <= allowed)
        .map(|name| (strsim::osa_distance(&lower, &name.to_ascii_lowercase()), name))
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
