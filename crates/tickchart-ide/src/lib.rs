//! What editors ask about a chart. The crate does no I/O: a [`Workspace`] holds the unsaved texts, and reads the rest
//! through [`Files`].
//!
//! Each question is a function of a workspace, a path and mostly an offset. Offsets count the bytes of
//! [`Document::text`], whose lines end in `\n`. Any text and any offset may be asked about.
//!
//! ```
//! use tickchart_ide::{MemoryFiles, Workspace, diagnostics};
//!
//! let mut workspace = Workspace::new(MemoryFiles::default());
//! workspace.set_text("door.sctx", "scchart Door { initial state Closed go to Closd }");
//! assert_eq!(diagnostics(&workspace, "door.sctx")[0].help, ["did you mean `Closed`?"]);
//! ```

mod change;
mod document;
mod files;
pub mod format;
pub mod rename;
pub mod starters;
mod workspace;

pub use change::{Change, Edit, Place, apply};
pub use document::{Document, Language};
pub use files::{Files, MemoryFiles};
pub use line_index::{LineCol, LineIndex, WideEncoding, WideLineCol};
pub use tickchart_compiler::{Cancellation, Severity};
pub use tickchart_syntax::{TextRange, TextSize};
pub use workspace::Workspace;
