//! Updates the traces beside a chart. What their names become follows from the programs before and after a renaming.

mod active;
mod jsonl;
mod kieler;
mod vocabulary;

use std::collections::BTreeSet;

use vocabulary::Vocabulary;

use crate::files::file_name;
use crate::{Change, Edit, TextRange, TextSize, Workspace};

/// The edits of one trace so far.
struct Editor<'a> {
    text: &'a str,
    edits: Vec<Edit>,
    /// The first line on which a state's path could mean several, of which only some are renamed.
    guess: Option<usize>,
}

impl Editor<'_> {
    /// `part` is a slice of the text.
    fn offset(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    fn replace(&mut self, part: &str, new: &str) {
        if part != new {
            self.edits
                .push(Edit::replace(TextRange::at(TextSize::new(self.offset(part) as u32), TextSize::of(part)), new));
        }
    }
}

fn extension(path: &str) -> Option<(&str, String)> {
    path.rsplit_once('.').map(|(stem, extension)| (stem, extension.to_ascii_lowercase()))
}

/// For the traces of each of the charts `files`.
pub fn edits([before, after]: [&Workspace; 2], files: &BTreeSet<String>, notes: &mut Vec<String>) -> Change {
    let mut change = Change::new();
    for chart in files {
        let stem = extension(chart).map(|(stem, _)| stem);
        let mut traces = before.neighbours(chart);
        traces.retain(|path| {
            extension(path).is_some_and(|(own, end)| Some(own) == stem && matches!(&*end, "jsonl" | "ktrace" | "eso"))
        });
        if traces.is_empty() {
            continue;
        }
        let compilations = [before, after].map(|workspace| workspace.compilation(chart));
        let [Some(old), Some(new)] = compilations.each_ref().map(|it| it.as_ref()?.program.as_ref()) else {
            notes.push(format!("The traces of {} are left as they are, since it has errors.", file_name(chart)));
            continue;
        };
        let vocabulary = Vocabulary::new(old, new);
        for path in traces {
            let Some(document) = before.document(&path) else {
                notes.push(format!("{} is left as it is, since it cannot be read.", file_name(&path)));
                continue;
            };
            let mut editor = Editor { text: document.text(), edits: Vec::new(), guess: None };
            match extension(&path).map(|(_, end)| end).as_deref() {
                Some("jsonl") => jsonl::update(&mut editor, &vocabulary),
                end => kieler::update(&mut editor, &vocabulary, end == Some("eso")),
            }
            notes.extend(editor.guess.map(|line| {
                let name = file_name(&path);
                format!(
                    "In {name}:{line}, several states share a path, and the order of the list decided. Run the trace."
                )
            }));
            editor.edits.sort_by_key(|edit| edit.range.start());
            if !editor.edits.is_empty() {
                change.insert(path, editor.edits);
            }
        }
    }
    change
}

/// Functions have no former names. `None` if the game's name for it stays, as with `extern "c_name" f`.
pub fn function_note(
    [before, after]: [&Workspace; 2],
    files: &BTreeSet<String>,
    [old, new]: [&str; 2],
) -> Option<String> {
    let calls = |workspace: &Workspace, name: &str| {
        let mut compilations = files.iter().filter_map(|path| workspace.compilation(path));
        compilations.any(|it| it.program.iter().flat_map(|program| &program.functions).any(|it| it.name == name))
    };
    (calls(before, old) && calls(after, new))
        .then(|| format!("The game's code must now provide `{new}` in place of `{old}`."))
}
