//! Which names there can be, and how each place writes one.

use tickchart_compiler::analysis::DefinitionKind;
use tickchart_syntax::{Kind, Tree, behavior, sctx};

use crate::{Document, Language, TextRange};

/// What the user has typed, without the `^` or the quotes that are added where they are needed.
pub fn bare(typed: &str) -> String {
    match typed.trim() {
        text if text.len() > 2 && text.starts_with('"') && text.ends_with('"') => behavior::unescape(text),
        text => text.strip_prefix('^').unwrap_or(text).to_owned(),
    }
}

/// A string literal in either language.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// These mean something to the runtime even where a chart declares them.
pub fn refuse_built_in(path: &str, name: &str) -> Result<(), String> {
    match (Language::of(path), name) {
        (Some(Language::Sctx), "deltaT" | "sleepT") | (Some(Language::Behavior), "done" | "cancel") => {
            Err(format!("the name `{name}` has a meaning of its own, which a renaming would change"))
        }
        _ => Ok(()),
    }
}

fn escaped(name: &str) -> String {
    let first_word = name.split(['.', '-', '#']).next().unwrap_or(name);
    if sctx::is_keyword(first_word) { format!("^{name}") } else { name.to_owned() }
}

/// Whether a tree has no errors, and one of its names is all of `written`.
fn reads_as_name(tree: &Tree, written: &str) -> bool {
    let mut names = crate::syntax::descendants(tree.root()).filter(|(node, _)| node.kind() == Kind::Name);
    tree.errors().is_empty()
        && names.any(|(name, _)| name.all_tokens().map(|it| it.text).collect::<String>() == written)
}

fn is_script_word(name: &str) -> bool {
    !name.contains('"') && reads_as_name(&behavior::parse(&format!("input float {name}")), name)
}

pub fn check(path: &str, kind: Option<DefinitionKind>, name: &str) -> Result<(), String> {
    refuse_built_in(path, name)?;
    let is_name = |before: &str, after: &str| {
        let written = escaped(name);
        !name.contains('^') && reads_as_name(&sctx::parse(&format!("{before} {written} {after}")), &written)
    };
    let (is_valid, rule) = match (Language::of(path), kind) {
        _ if name.is_empty() => return Err("a name cannot be empty".to_owned()),
        (Some(Language::Behavior), Some(DefinitionKind::State)) => {
            (!name.contains(char::is_control), "a behavior's name is one line of text")
        }
        (Some(Language::Behavior), _) => {
            (is_script_word(name), "a name has letters, digits and `_`, starts with no digit, and is no keyword")
        }
        (_, kind) => (
            match kind {
                Some(DefinitionKind::Chart | DefinitionKind::Region) => is_name("scchart", "{}"),
                _ => is_name("const int", "= 0"),
            },
            "a name has ASCII letters, digits and `_`, and starts with no digit",
        ),
    };
    if is_valid { Ok(()) } else { Err(format!("`{name}` cannot be a name: {rule}")) }
}

/// The new name as it must be written in place of the old one at `range`.
pub fn in_place(document: &Document, range: TextRange, [old, new]: [&str; 2]) -> String {
    let written = &document.text()[range];
    if document.language() == Some(Language::Behavior) {
        return if written.starts_with('"') || !is_script_word(new) { quoted(new) } else { new.to_owned() };
    }
    let is_in_property = || {
        let token = document.tree().and_then(|tree| tree.cursor().token_at_offset(range.start()).right_biased());
        token.is_some_and(|token| token.kind() == Kind::String)
    };
    match escaped(new) {
        // A `^` that the old name did not need is the author's way to write it.
        _ if written != escaped(old) && written.starts_with('^') => format!("^{new}"),
        escaped if escaped != new && !is_in_property() => escaped,
        _ => new.to_owned(),
    }
}
