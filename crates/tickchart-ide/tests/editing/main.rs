//! What an editor asks while a chart is written. A `‸` in a text is the cursor.

#![allow(clippy::unwrap_used, reason = "helpers of tests")]

mod completion;
mod diagnostics;
mod fixes;
mod navigation;
mod reading;
mod typing;

use tickchart_ide::{MemoryFiles, Place, TextSize, Workspace};

/// A project of saved files, with the first one open.
fn project(files: &[(&str, &str)]) -> (Workspace, TextSize) {
    let saved = files.iter().map(|(path, text)| (path.to_string(), text.replace('‸', "")));
    let mut workspace = Workspace::new(MemoryFiles(saved.collect()));
    files.iter().for_each(|(path, _)| workspace.file_changed(path));
    let (path, text) = files[0];
    workspace.set_text(path, &text.replace('‸', ""));
    (workspace, TextSize::new(text.find('‸').unwrap_or(0) as u32))
}

/// As `path:line text`.
fn shown(workspace: &Workspace, place: &Place) -> String {
    let document = workspace.document(&place.path).unwrap();
    let line = document.lines().line_col(place.range.start()).line + 1;
    format!("{}:{line} {}", place.path, &document.text()[place.range])
}
