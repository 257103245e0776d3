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
mod colours;
mod completion;
mod descriptions;
mod diagnostics;
mod document;
mod files;
mod fixes;
mod folds;
pub mod format;
pub mod gestures;
mod hints;
mod hover;
mod lines;
mod names;
mod navigation;
mod outline;
pub mod rename;
mod signature;
pub mod starters;
mod symbols;
mod syntax;
mod vocabulary;
mod workspace;

pub use change::{Change, Edit, Place, apply};
pub use colours::{Colour, colours};
pub use completion::{Completion, CompletionKind, Completions, completions, completions_after_sign};
pub use diagnostics::{Diagnostic, diagnostics};
pub use document::{Document, Language};
pub use files::{Files, MemoryFiles};
pub use fixes::{Fix, fixes};
pub use folds::{Fold, FoldKind, folds};
pub use hints::{Hint, hints};
pub use hover::{Hover, hover};
pub use line_index::{LineCol, LineIndex, WideEncoding, WideLineCol};
pub use navigation::{definitions, highlights, references};
pub use outline::range_at;
pub use signature::{Signature, signature};
pub use symbols::{Symbol, symbols};
pub use tickchart_compiler::analysis::DefinitionKind;
pub use tickchart_compiler::{Cancellation, Severity};
pub use tickchart_syntax::{TextRange, TextSize};
pub use workspace::Workspace;
