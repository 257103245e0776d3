//! Edits that add and remove whole items, and leave the lines around them as they are.

use tickchart_syntax::{Node, TextRange, TextSize, View, sctx};

use crate::Edit;
use crate::syntax::{indentation, line_end, line_start, starts_line, words};

/// One level.
pub const INDENT: &str = "  ";

/// Whether only spaces and a comment follow `offset` in its line.
pub fn ends_line(text: &str, offset: TextSize) -> bool {
    let rest = text[TextRange::new(offset, line_end(text, offset))].trim();
    rest.is_empty() || rest.starts_with("//") || rest.starts_with("# ")
}

/// The whole lines of an item that has them to itself, with the comments directly above it.
pub fn own_lines(text: &str, item: TextRange) -> Option<TextRange> {
    let end = (line_end(text, item.end()) + TextSize::new(1)).min(TextSize::of(text));
    (starts_line(text, item.start()) && ends_line(text, item.end()))
        .then(|| TextRange::new(above_comments(text, item.start()), end))
}

/// The start of the line of `offset`, or of the first of the comments directly above that. Code that has been commented
/// out says nothing about the item below it.
fn above_comments(text: &str, offset: TextSize) -> TextSize {
    let (own, first) = (line_start(text, offset), first_comment(text, offset));
    let lines = text[TextRange::new(first, own)].lines().map(|line| line.trim_start().trim_start_matches("//"));
    let tree = sctx::parse(&format!("scchart Any {{\n{}\n}}", lines.collect::<Vec<_>>().join("\n")));
    let is_code = tree.errors().is_empty() && words(tree.root()).nth(3).is_some_and(|word| sctx::is_keyword(word.text));
    if is_code { own } else { first }
}

fn first_comment(text: &str, offset: TextSize) -> TextSize {
    let mut start = usize::from(line_start(text, offset));
    loop {
        let before = &text[..start.saturating_sub(1)];
        let mut first = before.rfind('\n').map_or(0, |end| end + 1);
        if before.trim_end().ends_with("*/") && !before[first..].trim_start().starts_with("//") {
            first = before[..before.rfind("/*").unwrap_or(first)].rfind('\n').map_or(0, |end| end + 1);
        }
        if start == 0 || !["//", "/*", "# "].iter().any(|mark| before[first..].trim_start().starts_with(mark)) {
            return TextSize::new(start as u32);
        }
        start = first;
    }
}

/// Removes some text with the spaces behind it, or with its line if it is alone there.
pub fn remove(text: &str, range: TextRange) -> Edit {
    let (before, after) = (&text[..range.start().into()], &text[range.end().into()..]);
    let rest = after.trim_start_matches([' ', '\t']);
    let end = TextSize::of(text) - TextSize::of(rest);
    Edit::delete(match (starts_line(text, range.start()), rest.starts_with('\n')) {
        (true, true) => TextRange::new(line_start(text, range.start()), end + TextSize::new(1)),
        (false, true) => TextRange::new(TextSize::of(before.trim_end_matches([' ', '\t'])), end),
        _ if before.ends_with([' ', '\t', '\n', '(', '[']) || before.is_empty() => TextRange::new(range.start(), end),
        _ => range,
    })
}

/// Puts an item in front of another, on a line of its own if that has one.
pub fn insert_before(text: &str, next: TextSize, item: &str) -> Edit {
    match starts_line(text, next) {
        true => Edit::insert(above_comments(text, next), indented(item, indentation(text, next)) + "\n"),
        false => Edit::insert(next, format!("{item} ")),
    }
}

/// Puts an item behind another, on a line of its own if that has one, and after an empty line if `is_apart`.
pub fn insert_after(text: &str, previous: TextRange, item: &str, is_apart: bool) -> Edit {
    if !starts_line(text, previous.start()) || !ends_line(text, previous.end()) {
        return Edit::insert(previous.end(), format!(" {item}{}", if item.contains("//") { "\n" } else { "" }));
    }
    let (gap, item) = (if is_apart { "\n\n" } else { "\n" }, indented(item, indentation(text, previous.start())));
    Edit::insert(line_end(text, previous.end()), format!("{gap}{item}"))
}

pub fn indented(item: &str, indentation: &str) -> String {
    let lines =
        item.split('\n').map(|line| if line.is_empty() { String::new() } else { format!("{indentation}{line}") });
    lines.collect::<Vec<_>>().join("\n")
}

/// Moves an item in front of another, with its comments.
pub fn move_before(text: &str, item: TextRange, next: TextSize) -> [Edit; 2] {
    match own_lines(text, item).filter(|lines| starts_line(text, next) && text[*lines].ends_with('\n')) {
        Some(lines) => {
            let (old, new) = (indentation(text, item.start()), indentation(text, next));
            let line = |line: &str| line.strip_prefix(old).map_or(line.to_owned(), |rest| format!("{new}{rest}"));
            let moved: String = text[lines].split_inclusive('\n').map(line).collect();
            [Edit::insert(above_comments(text, next), moved), Edit::delete(lines)]
        }
        None => [insert_before(text, next, &text[item]), remove(text, item)],
    }
}

/// The last declaration that starts with the same word, or else the last of all.
pub fn last_alike<'t>(body: Node<'t>, declaration: &str) -> Option<Node<'t>> {
    let leading = || body.children().take_while(|node| sctx::Declared::cast(*node).is_some());
    let is_alike =
        |node: &Node| words(*node).next().is_some_and(|word| declaration.split(' ').next() == Some(word.text));
    leading().filter(is_alike).last().or_else(|| leading().last())
}
