//! The syntax of SCCharts.

mod braces;
mod docs;
mod grammar;
mod lexer;
mod views;

pub use docs::Docs;
pub use lexer::{is_keyword, unescape};
pub use views::*;

use crate::Tree;

/// The tree of any text that is shorter than 4 GiB.
pub fn parse(text: &str) -> Tree {
    grammar::parse(|| {
        let mut tokens = lexer::lex(text);
        braces::add_missing(&mut tokens);
        tokens
    })
}
