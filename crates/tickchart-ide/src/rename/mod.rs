//! Renaming across files, with the former names that saves need.
//!
//! `links` gathers all places that must keep one name, and `mentions` makes sure that none is missed. The change is then
//! tried out in `trial`. `former` adds `@Was`, and `traces` compares the programs from before and after.

pub(crate) mod former;
mod links;
mod mentions;
mod messages;
mod spelling;
mod traces;
mod trial;

use std::collections::BTreeSet;
use std::sync::Arc;

use links::Group;
use tickchart_compiler::analysis::DefinitionKind;

use crate::{Change, Document, Edit, Language, Place, TextRange, TextSize, Workspace};

/// The edits of a renaming.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rename {
    /// Those of the charts.
    pub charts: Change,
    /// Those of the traces beside them.
    pub traces: Change,
    /// What the user should be told, a sentence each: what was left alone, and what the game must follow.
    pub notes: Vec<String>,
}

/// Where the name at `at` is written and what it is, or why it cannot be renamed.
pub fn prepare(workspace: &Workspace, path: &str, at: TextSize) -> Result<(TextRange, String), String> {
    if !matches!(Language::of(path), Some(Language::Sctx | Language::Behavior)) {
        return Err("only the names in `.sctx` and `.behavior` files can be renamed".to_owned());
    }
    let found = links::name_at(workspace, path, at).or_else(|| messages::name_at(&*workspace.document(path)?, at));
    let (range, name) = found.ok_or("there is no name here that a chart declares")?;
    spelling::refuse_built_in(path, &name)?;
    Ok((range, name))
}

/// Gives the name at `at` a new one, or says why not.
pub fn rename(workspace: &Workspace, path: &str, at: TextSize, new_name: &str) -> Result<Rename, String> {
    let outcome = work_out(workspace, path, at, new_name);
    // The analyses stop early then, so some uses may be missing.
    if workspace.cancellation().is_set() { Err("the renaming was cancelled".to_owned()) } else { outcome }
}

fn work_out(workspace: &Workspace, path: &str, at: TextSize, new_name: &str) -> Result<Rename, String> {
    let ((range, old), new) = (prepare(workspace, path, at)?, spelling::bare(new_name));
    if old == new {
        return Ok(Rename::default());
    }
    let (names, mut notes) = ([&*old, &*new], Vec::new());
    let start = messages::receiver_of(workspace, Place { path: path.to_owned(), range }, &old)?;
    let group = Group::around(workspace, &start, names)?;
    spelling::check(path, group.kind(), &new)?;
    mentions::check(workspace, &group, &old)?;
    let sends = messages::sends_to_rename(workspace, &group, names, &mut notes)?;

    let mut charts = Change::new();
    for Place { path, range } in group.places.iter().chain(&sends) {
        let text = spelling::in_place(&*document(workspace, path)?, *range, names);
        charts.entry(path.clone()).or_default().push(Edit::replace(*range, text));
    }
    let mut files: BTreeSet<String> = group.files.clone();
    for send in &sends {
        files.extend(workspace.importers(&send.path).into_iter().chain([send.path.clone()]));
    }
    trial::check_meanings(workspace, &group, &charts, names)?;

    for place in group.places.iter().filter(|place| group.links.is_saved(place)) {
        let document = document(workspace, &place.path)?;
        let edits = former::add_former_name(&document, place.range, &old, &new);
        charts.entry(place.path.clone()).or_default().extend(edits);
    }
    charts.values_mut().for_each(|edits| edits.sort_by_key(|edit| (edit.range.start(), edit.range.end())));
    let renamed = workspace.after(&charts);
    trial::check_compilations([workspace, &renamed], &files, &new)?;
    let traces = traces::edits([workspace, &renamed], &files, &mut notes);
    if group.kind() == Some(DefinitionKind::Function) {
        notes.extend(traces::function_note([workspace, &renamed], &files, names));
        if Language::of(path) == Some(Language::Behavior) {
            notes.push(format!("A save in which a sequence waits for `{old}` starts that sequence again."));
        }
    }
    Ok(Rename { charts, traces, notes })
}

fn document(workspace: &Workspace, path: &str) -> Result<Arc<Document>, String> {
    workspace.document(path).ok_or_else(|| format!("`{path}` cannot be read"))
}

/// `door.sctx:3`, for a message.
fn line_of(workspace: &Workspace, place: &Place) -> String {
    let line = workspace.document(&place.path).map_or(0, |it| it.lines().line_col(it.clamp(place.range.start())).line);
    format!("{}:{}", crate::files::file_name(&place.path), line + 1)
}
