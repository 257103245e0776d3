//! From the text of a `.sctx` file to its syntax tree.

mod annotations;
pub mod ast;
mod charts;
mod expressions;
mod lexer;
mod members;
mod parser;
mod statements;
mod transitions;

pub use lexer::unescape;
pub use parser::parse;
