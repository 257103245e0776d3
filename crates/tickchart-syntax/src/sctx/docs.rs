//! Documentation comments: `/** … */` in front of a declaration, or `//* …` behind it.

use rowan::TextSize;
use rustc_hash::FxHashMap;

use super::Annotations;
use crate::{Kind, Node, Tree, View};

/// The documentation comments of a file.
#[derive(Debug, Default)]
pub struct Docs<'t> {
    /// By the start of the next token.
    leading: FxHashMap<TextSize, &'t str>,
    /// By the end of the previous token.
    trailing: FxHashMap<TextSize, &'t str>,
}

impl<'t> Docs<'t> {
    /// Finds them.
    pub fn new(tree: &'t Tree) -> Self {
        let (mut docs, mut leading, mut previous_end) = (Self::default(), None, TextSize::new(0));
        for token in tree.root().all_tokens() {
            match token.kind {
                Kind::Comment if token.text.starts_with("/**") => leading = Some(token.text),
                Kind::Comment if token.text.starts_with("//*") => drop(docs.trailing.insert(previous_end, token.text)),
                kind if kind.is_trivia() => {}
                _ => {
                    docs.leading.extend(leading.take().map(|comment| (token.start, comment)));
                    previous_end = token.range().end();
                }
            }
        }
        docs
    }

    /// The text of a declaration's comment without its marks; empty if it has none.
    pub fn of(&self, declaration: Node<'_>) -> String {
        let after_annotations = || {
            let end = declaration.first::<Annotations>()?.range().end();
            declaration.all_tokens().find(|token| token.start >= end && !token.kind.is_trivia())
        };
        let comment = (self.leading.get(&declaration.range().start()))
            .or_else(|| self.leading.get(&after_annotations()?.start))
            .or_else(|| self.trailing.get(&declaration.range().end()));
        comment.map_or_else(String::new, |comment| without_marks(comment))
    }
}

fn without_marks(comment: &str) -> String {
    let inside = comment.trim_start_matches('/').trim_start_matches('*');
    let inside = if comment.starts_with("/*") { inside.strip_suffix('/').unwrap_or(inside) } else { inside };
    let lines = inside.trim_end_matches('*').lines().map(|line| line.trim().trim_start_matches('*').trim_start());
    lines.collect::<Vec<&str>>().join("\n").trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::without_marks;

    #[test]
    fn marks_are_removed() {
        assert_eq!(without_marks("/**\n * Metres\n * per second. */"), "Metres\nper second.");
        assert_eq!(without_marks("//* m/s"), "m/s");
    }
}
