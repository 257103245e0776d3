//! Lossless syntax trees of `.sctx` and `.behavior` text.
//!
//! [`sctx::parse`] and [`behavior::parse`] give a [`Tree`] for any text, and printing the tree gives that text back.
//! What does not fit the grammar lies in a node of the kind [`Kind::Error`], and reading goes on after it. Each
//! language has typed views, such as [`sctx::State`], whose parts are optional because the text may be broken.
//!
//! ```
//! use tickchart_syntax::{View, sctx};
//!
//! let text = "scchart Door { // The last brace is missing.\n  initial state Closed";
//! let tree = sctx::parse(text);
//! assert_eq!(tree.to_string(), text);
//! assert_eq!(tree.errors()[0].message, "this `{` is never closed");
//! let chart = sctx::File::cast(tree.root()).unwrap().charts().next().unwrap();
//! assert_eq!(chart.name().unwrap().text(), "Door");
//! ```
//!
//! Parsing and dropping a tree recurse as deeply as the text is nested, which [`limits`] bounds.

pub mod behavior;
mod error;
mod kind;
pub mod limits;
mod parser;
pub mod sctx;
mod tokens;
mod tree;
mod view;

pub use error::SyntaxError;
pub use kind::Kind;
pub use rowan::{TextRange, TextSize};
pub use tree::{Node, Token, Tree};
pub use view::View;
