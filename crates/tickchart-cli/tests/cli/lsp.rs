//! `tickchart lsp`, as an editor sees it.

mod bad_input;
mod editor;
mod edits;
mod positions;
mod proofs;
mod questions;
mod studio;
mod texts;

use super::Folder;

const COUNTER: &str = "scchart Counter {
  /** How far it counts. */
  input int size
  output int count
  initial state Counting
  if count < size do count++ go to Counting
}
";

const MAIN: &str = "import \"counter\"
scchart Main {
  output int count
  initial state Run is Counter(3 to size)
}
";

/// With `main.sctx`, which imports `counter.sctx`.
fn project() -> Folder {
    Folder::new().with("counter.sctx", COUNTER).with("main.sctx", MAIN)
}
