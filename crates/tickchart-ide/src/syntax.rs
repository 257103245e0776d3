//! Finding one's way in a tree.

use tickchart_syntax::{Kind, Node, TextRange, TextSize, Token, sctx};

/// The nodes that hold a range, from `root` inwards. Where two touch an empty range, it is the later one.
pub fn nodes_around(root: Node<'_>, range: TextRange) -> Vec<Node<'_>> {
    std::iter::successors(Some(root), |node| node.children().filter(|child| child.range().contains_range(range)).last())
        .collect()
}

/// The innermost node of a kind that holds a range.
pub fn enclosing(root: Node<'_>, range: TextRange, kind: Kind) -> Option<Node<'_>> {
    nodes_around(root, range).into_iter().rfind(|node| node.kind() == kind)
}

/// `root` and all nodes inside it in source order, each with its parent.
pub fn descendants(root: Node<'_>) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
    let mut waiting = vec![(root, root)];
    std::iter::from_fn(move || {
        let (node, parent) = waiting.pop()?;
        let first = waiting.len();
        waiting.extend(node.children().map(|child| (child, node)));
        waiting[first..].reverse();
        Some((node, parent))
    })
}

/// The tokens that the grammar sees.
pub fn words(node: Node<'_>) -> impl Iterator<Item = Token<'_>> {
    node.all_tokens().filter(|token| !token.kind.is_trivia())
}

/// The tokens that the grammar sees, and that end no later than `offset`.
pub fn words_before(root: Node<'_>, offset: TextSize) -> Vec<Token<'_>> {
    words(root).take_while(|token| token.range().end() <= offset).collect()
}

/// The text of a node up to its first child of one of the kinds `before`, on one line and without comments.
pub fn head(node: Node<'_>, before: &[Kind]) -> String {
    let end = node.children().find(|child| before.contains(&child.kind())).map(|child| child.range().start());
    let (mut text, mut previous_end) = (String::new(), node.range().start());
    for token in words(node).take_while(|token| end.is_none_or(|end| token.start < end)) {
        if token.start > previous_end {
            text.push(' ');
        }
        text += token.text;
        previous_end = token.range().end();
        if text.len() > 400 {
            text.truncate(text.floor_char_boundary(400));
            return text + "…";
        }
    }
    text
}

/// The start of the line that `offset` is in.
pub fn line_start(text: &str, offset: TextSize) -> TextSize {
    TextSize::new(text[..offset.into()].rfind('\n').map_or(0, |end| end + 1) as u32)
}

/// The end of the line that `offset` is in, before its `\n`.
pub fn line_end(text: &str, offset: TextSize) -> TextSize {
    let rest = &text[offset.into()..];
    offset + TextSize::new(rest.find('\n').unwrap_or(rest.len()) as u32)
}

/// The spaces that begin the line which `offset` is in.
pub fn indentation(text: &str, offset: TextSize) -> &str {
    let line = &text[line_start(text, offset).into()..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Whether only spaces stand before `offset` in its line.
pub fn starts_line(text: &str, offset: TextSize) -> bool {
    text[..offset.into()].trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|last| last == '\n')
}

/// Whether a character can be in a name.
pub fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The run of characters that pass `is_part` and touches `offset`.
pub fn run_at(text: &str, offset: TextSize, is_part: impl Fn(char) -> bool + Copy) -> TextRange {
    let (before, after) = text.split_at(offset.into());
    let start = TextSize::of(before.trim_end_matches(is_part));
    TextRange::new(start, TextSize::of(text) - TextSize::of(after.trim_start_matches(is_part)))
}

/// A name as `.sctx` spells it.
pub fn escaped(name: &str) -> String {
    format!("{}{name}", if sctx::is_keyword(name) { "^" } else { "" })
}

const SHAPES: [&str; 7] = ["sequence", "fallback", "reactive", "parallel", "race", "random", "best"];

/// The clause that makes the states inside a behaviour tree's branches.
pub fn shape(holder: Node<'_>) -> Option<sctx::Clause<'_>> {
    holder.all::<sctx::Clause>().find(|clause| clause.word().is_some_and(|word| SHAPES.contains(&word)))
}
