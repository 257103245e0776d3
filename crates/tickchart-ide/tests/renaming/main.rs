//! Renaming. In these texts, `‸` is the cursor, and `[old→new]` is text that must change.

#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests")]

#[path = "../shared/corpus.rs"]
mod corpus;
mod every_name;
mod former_names;
mod refusals;
mod traces;
mod uses;

use tickchart_ide::rename::{Rename, rename};
use tickchart_ide::{MemoryFiles, Severity, TextSize, Workspace};

/// The text before and after.
fn versions(marked: &str) -> [String; 2] {
    let mut parts = marked.split('→');
    let mut texts = [(); 2].map(|()| parts.clone().next().unwrap().to_owned());
    let mut previous = parts.next().unwrap();
    for part in parts {
        let (old, (new, rest)) = (previous.rsplit_once('[').unwrap().1, part.split_once(']').unwrap());
        for (text, own) in texts.iter_mut().zip([old, new]) {
            text.truncate(text.len() - old.len() - 1);
            *text += &[own, rest].concat();
        }
        previous = rest;
    }
    texts
}

/// The first file is unsaved, and the others are saved.
fn attempt(files: &[(&str, &str)], new: &str) -> (Workspace, Result<Rename, String>) {
    let before = |marked: &str| versions(marked)[0].replace('‸', "");
    let saved = files[1..].iter().map(|(path, marked)| (path.to_string(), before(marked)));
    let mut workspace = Workspace::new(MemoryFiles(saved.collect()));
    files.iter().for_each(|(path, _)| workspace.file_changed(path));
    workspace.set_text(files[0].0, &before(files[0].1));
    let (path, at) = files.iter().find_map(|(path, marked)| Some((path, versions(marked)[0].find('‸')?))).unwrap();
    let outcome = rename(&workspace, path, TextSize::new(at as u32), new);
    (workspace, outcome)
}

fn errors(workspace: &Workspace, path: &str) -> Vec<String> {
    let diagnostics = workspace.compilation(path).map(|it| it.diagnostics.clone()).unwrap_or_default();
    diagnostics.into_iter().filter(|it| it.severity == Severity::Error).map(|it| it.message).collect()
}

/// The marked changes are made, and no others. Gives the notes.
#[track_caller]
fn check_broken(files: &[(&str, &str)], new: &str) -> Vec<String> {
    let (workspace, outcome) = attempt(files, new);
    let Rename { charts, traces, notes } = outcome.unwrap();
    assert!(traces.keys().all(|path| !charts.contains_key(path) && tickchart_ide::Language::of(path).is_none()));
    let after = workspace.after(&charts).after(&traces);
    for (path, marked) in files {
        assert_eq!(after.document(path).unwrap().text(), versions(marked)[1].replace('‸', ""));
        assert_eq!(errors(&after, path).len(), errors(&workspace, path).len());
    }
    notes
}

/// Likewise, for a first file that compiles.
#[track_caller]
fn check_files(files: &[(&str, &str)], new: &str) -> Vec<String> {
    assert_eq!(errors(&attempt(files, new).0, files[0].0), [""; 0]);
    check_broken(files, new)
}

#[track_caller]
fn check(marked: &str, new: &str) {
    check_files(&[("a.sctx", marked)], new);
}

#[track_caller]
fn check_script(marked: &str, new: &str) {
    check_files(&[("a.behavior", marked)], new);
}
