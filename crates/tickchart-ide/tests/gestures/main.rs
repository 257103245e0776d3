//! The edits of the picture.

#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests")]

mod cases;
#[path = "../shared/corpus.rs"]
mod corpus;
mod facts;
mod random_charts;
mod seeded;

use tickchart_ide::gestures::{Spot, SpotKind};
use tickchart_ide::{MemoryFiles, Workspace};

const PATH: &str = "a.sctx";

fn workspace(text: &str) -> Workspace {
    let mut workspace = Workspace::new(MemoryFiles::default());
    workspace.set_text(PATH, text);
    workspace
}

fn spot(kind: SpotKind, path: &str, text: &str, offset: usize) -> Spot {
    let before = &text[..offset];
    let (line, column) = (before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap().chars().count() + 1);
    Spot { kind, path: path.to_owned(), line: line as u32, column: column as u32 }
}
