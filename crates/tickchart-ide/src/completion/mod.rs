//! What can be typed at a place. It goes by the words before the cursor, since the text there is seldom whole.

mod behavior;
mod items;
mod sctx;
mod strings;
mod values;

use serde::{Serialize, Serializer};
use tickchart_compiler::analysis::DefinitionKind;
use tickchart_syntax::{Kind, TextRange, TextSize, Token};

use crate::names::Names;
use crate::syntax::{is_name_part, line_start, run_at, words_before};
use crate::{Language, Workspace};
use items::Items;

/// The proposals for one place.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// What an item replaces: the part of a word before the cursor. The editor filters the items by it.
    pub range: TextRange,
    /// The likeliest first.
    pub items: Vec<Completion>,
}

/// One proposal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Completion {
    /// What the list shows.
    pub label: String,
    /// What it is.
    pub kind: CompletionKind,
    /// Its declaration, or how it is written.
    pub detail: String,
    /// Markdown.
    pub doc: String,
    /// What to insert in an editor that has no snippets.
    pub text: String,
    /// What to insert otherwise, with blanks as the Language Server Protocol writes them.
    pub snippet: Option<String>,
}

/// What a proposal is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is what it is named after")]
pub enum CompletionKind {
    Keyword,
    Snippet,
    Annotation,
    Type,
    File,
    Name(DefinitionKind),
}

/// As one word in lower case: `keyword`, or for a name `state`, `enumvalue` and so on.
impl Serialize for CompletionKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let word = if let Self::Name(kind) = self { format!("{kind:?}") } else { format!("{self:?}") };
        serializer.serialize_str(&word.to_ascii_lowercase())
    }
}

/// Where a word is being typed.
struct Cursor<'a> {
    names: Names<'a>,
    /// The tokens in front of the word.
    before: &'a [Token<'a>],
    /// Those of them that are on its line.
    line: &'a [Token<'a>],
    /// An offset that lies in the word's scope, also if the text ends before that scope is closed.
    anchor: TextSize,
    start: TextSize,
}

impl Cursor<'_> {
    /// Whether the word that starts at an offset is the one being typed.
    fn is_typing(&self, offset: usize) -> bool {
        offset == usize::from(self.start)
    }

    /// The text of the token so many places before the word, from 0.
    fn back(&self, places: usize) -> &str {
        self.before.iter().rev().nth(places).map_or("", |token| token.text)
    }
}

/// Nothing in a comment, and nothing where a new name is to be made up.
pub fn completions(workspace: &Workspace, path: &str, at: TextSize) -> Completions {
    complete(workspace, path, at).unwrap_or_default()
}

/// For a list that opens by itself when a sign is typed. After a space it is empty unless only names of one kind fit, as
/// after `go to`, and after a `/` unless that is in a path.
pub fn completions_after_sign(workspace: &Workspace, path: &str, at: TextSize) -> Completions {
    let Some(document) = workspace.document(path) else { return Completions::default() };
    let before = &document.text()[..document.clamp(at).into()];
    if !before.ends_with(' ') {
        let mut found = completions(workspace, path, at);
        found.items.retain(|item| item.kind == CompletionKind::File || !before.ends_with('/'));
        return found;
    }
    let before = before.trim_end_matches(' ');
    let word = &before[before.trim_end_matches(is_name_part).len()..];
    let found = ["to", "is", "runs", "extends", "stack", "switch", "set"].contains(&word);
    let found = found.then(|| completions(workspace, path, at));
    found.filter(|found| found.items.iter().all(|item| item.kind != CompletionKind::Keyword)).unwrap_or_default()
}

fn complete(workspace: &Workspace, path: &str, at: TextSize) -> Option<Completions> {
    let (document, analysis) = (workspace.document(path)?, workspace.analysis(path)?);
    let (text, root, at) = (document.text(), document.tree()?.root(), document.clamp(at));
    let mut range = TextRange::new(run_at(text, at, is_name_part).start(), at);
    let inside = root.all_tokens().find(|token| token.start < at && at <= token.range().end());
    let is_closed_here = |token: &Token, closer| {
        at == token.range().end() && token.text.len() > 1 && token.text.ends_with::<&str>(closer)
    };
    let string = match inside {
        Some(token) if token.kind == Kind::Comment && !is_closed_here(&token, "*/") => return None,
        Some(token) if matches!(token.kind, Kind::Int | Kind::Float | Kind::Host) => return None,
        Some(token) if token.text.starts_with('"') && is_closed_here(&token, "\"") => return None,
        Some(token) if token.text.starts_with('"') => Some(token),
        Some(token) if token.kind == Kind::Invalid => return None,
        _ => None,
    };
    if string.is_none() && text[..range.start().into()].ends_with('^') {
        range = TextRange::new(range.start() - TextSize::new(1), at);
    }
    let start = string.map_or(range.start(), |string| string.start);
    let before = words_before(root, start);
    let first_in_line = line_start(text, start);
    let line = &before[before.partition_point(|token| token.start < first_in_line)..];
    let is_outside = |last: &Token| last.text == "}" || last.text.eq_ignore_ascii_case("end");
    let anchor = before.last().map_or(at, |last| at.min(last.range().end() + TextSize::new(is_outside(last).into())));
    let cursor = Cursor { names: Names::new(&analysis, &document), before: &before, line, anchor, start };
    let mut items = Items::new(cursor.names, text[at.into()..].trim_start_matches(is_name_part).starts_with('('));
    match (string, document.language()?) {
        (Some(string), _) => range = strings::complete(workspace, path, &cursor, (string, range), &mut items),
        (None, Language::Behavior) => behavior::complete(&cursor, &mut items),
        (None, _) => sctx::complete(&cursor, &mut items),
    }
    Some(Completions { range, items: items.finish() })
}
