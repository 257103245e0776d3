//! Makes sure that each name means the same after a renaming as before.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use tickchart_compiler::{Diagnostic, Severity, Sources};

use super::line_of;
use super::links::{Group, Links, order};
use crate::{Change, Place, TextRange, TextSize, Workspace};

/// `change` only replaces names, and has each file's edits in any order.
pub fn check_meanings(before: &Workspace, group: &Group, change: &Change, names: [&str; 2]) -> Result<(), String> {
    let (after, new) = (&before.after(change), names[1]);
    for path in &group.files {
        if let Some((was, is)) = before.analysis(path).zip(after.analysis(path)) {
            refuse_new_mistake(after, &was.diagnostics, (&is.diagnostics, &is.sources), new)?;
        }
    }
    let (links, shifts) = (Links::read(after, &group.files, names), Shifts::of(change));
    let expected: FxHashSet<[Place; 2]> =
        group.links.pairs.iter().map(|pair| pair.each_ref().map(|it| shifts.moved(it))).collect();
    let first = |a: &FxHashSet<[Place; 2]>, b| a.difference(b).min_by(|a, b| order(&a[0]).cmp(&order(&b[0]))).cloned();
    if let Some(pair) = first(&links.pairs, &expected) {
        let is_use = !links.definitions.contains_key(&pair[0]);
        let [from, to] = pair.map(|place| line_of(after, &place));
        return Err(match is_use {
            true => format!("`{new}` at {from} would then mean the one at {to}"),
            false => format!("`{new}` at {from} would then be one thing with the `{new}` at {to}"),
        });
    }
    let lost = group
        .links
        .definitions
        .keys()
        .map(|place| shifts.moved(place))
        .filter(|it| !links.definitions.contains_key(it));
    if let Some(place) = first(&expected, &links.pairs).map(|[from, _]| from).into_iter().chain(lost).next() {
        return Err(format!("`{new}` would mean something else at {}", line_of(after, &place)));
    }
    Ok(())
}

/// Some mistakes only show in the whole chart.
pub fn check_compilations([before, after]: [&Workspace; 2], files: &BTreeSet<String>, new: &str) -> Result<(), String> {
    for path in files {
        if let Some(is) = after.compilation(path).filter(|is| is.program.is_none())
            && let Some(was) = before.compilation(path)
        {
            refuse_new_mistake(after, &was.diagnostics, (&is.diagnostics, &is.sources), new)?;
        }
    }
    Ok(())
}

/// Messages have names in them, so mistakes are counted by their codes.
fn refuse_new_mistake(
    after: &Workspace,
    earlier: &[Diagnostic],
    (later, sources): (&[Diagnostic], &Sources),
    new: &str,
) -> Result<(), String> {
    let counts = |it: &&Diagnostic| it.severity == Severity::Error || it.code == "duplicate-chart";
    let mut known: Vec<&str> = earlier.iter().filter(counts).map(|it| it.code).collect();
    let mut later: Vec<&Diagnostic> = later.iter().filter(counts).collect();
    // Other mistakes may only follow from a name's being taken.
    later.sort_by_key(|mistake| !mistake.code.starts_with("duplicate"));
    for mistake in later {
        let Some(position) = known.iter().position(|code| *code == mistake.code) else {
            let line = line_of(after, &Place::of(mistake.span(), sources));
            return Err(format!("`{new}` would be a mistake at {line}: {}", mistake.message));
        };
        known.swap_remove(position);
    }
    Ok(())
}

/// For each file, the end of each edit in order, and how much longer the text up to there becomes.
struct Shifts<'a>(FxHashMap<&'a str, Vec<(TextSize, i64)>>);

impl<'a> Shifts<'a> {
    fn of(change: &'a Change) -> Self {
        let mut shifts = FxHashMap::default();
        for (path, edits) in change {
            let mut ends: Vec<(TextSize, i64)> = edits.iter().map(|edit| (edit.range.end(), edit.growth())).collect();
            ends.sort_unstable();
            (1..ends.len()).for_each(|position| ends[position].1 += ends[position - 1].1);
            shifts.insert(path.as_str(), ends);
        }
        Self(shifts)
    }

    fn moved(&self, Place { path, range }: &Place) -> Place {
        let ends = self.0.get(path.as_str()).map_or(&[][..], Vec::as_slice);
        let [start, end] = [range.start(), range.end()].map(|offset| {
            let shift = ends[..ends.partition_point(|(end, _)| *end <= offset)].last().map_or(0, |(_, shift)| *shift);
            TextSize::new((i64::from(u32::from(offset)) + shift) as u32)
        });
        Place { path: path.clone(), range: TextRange::new(start, end) }
    }
}
