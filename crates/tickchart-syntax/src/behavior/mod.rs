//! The syntax of `.behavior` scripts.

mod expressions;
mod grammar;
mod lexer;
mod views;

pub use lexer::unescape;
pub use views::*;

use crate::Tree;

/// The tree of any text that is shorter than 4 GiB.
pub fn parse(text: &str) -> Tree {
    grammar::parse(lexer::lex(text))
}
