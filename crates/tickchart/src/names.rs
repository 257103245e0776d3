//! The error for a name that a chart does not have.

use crate::Error;

/// Longer names get no suggestion, since comparing takes time in the square of the length.
const LONGEST_COMPARED: usize = 128;

/// `kind` is what was looked for, such as "variable".
#[cold]
pub(crate) fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    let wanted = name.to_lowercase();
    let allowed = (wanted.len() / 3).max(1);
    let distance = |candidate: &str| {
        let last_part = candidate.rsplit('.').next().unwrap_or(candidate);
        let comparable = [candidate, last_part].into_iter().filter(|text| text.len().abs_diff(wanted.len()) <= allowed);
        comparable.map(|text| strsim::osa_distance(&wanted, &text.to_lowercase())).min()
    };
    let scored = known.filter(|_| name.len() <= LONGEST_COMPARED).filter_map(|known| Some((distance(known)?, known)));
    let nearest = scored.filter(|(distance, _)| *distance <= allowed).min_by_key(|(distance, _)| *distance);
    let hint = nearest.map(|(_, known)| format!("; did you mean `{known}`?")).unwrap_or_default();
    Error::UnknownName(format!("the chart has no {kind} `{name}`{hint}"))
}
