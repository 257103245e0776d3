//! The words of the two languages, each with a line that explains it.

pub mod behavior;
pub mod sctx;

use tickchart_compiler::analysis::{LIST_METHODS, builtin_functions};
use tickchart_syntax::Token;

use crate::Language;

/// How something is written, with `${1:example}` for each part that the user fills in, and what it does in Markdown.
pub type Phrase = (&'static str, &'static str);

/// A word of the language, explained.
pub struct Entry {
    pub code: String,
    pub doc: &'static str,
}

/// A phrase with its examples in the place of its blanks.
pub fn plain(snippet: &str) -> String {
    let mut parts = snippet.split("${");
    let start = parts.next().unwrap_or_default().to_owned();
    let filled = parts.map(|part| part.split_once(':').map_or(part, |(_, rest)| rest).replacen('}', "", 1));
    filled.fold(start, |text, part| text + &part).replace("$0", "").replace('\t', "  ")
}

/// The words of a phrase in front of its first blank or bracket.
pub fn label(snippet: &str) -> &str {
    snippet.split(['$', '(', '"', '{', '\n']).next().unwrap_or(snippet).trim()
}

/// The built-in functions, or the methods of a list, as phrases.
pub fn functions(of_list: bool) -> Vec<(String, &'static str)> {
    let (all, docs): (Vec<_>, _) = if of_list {
        (LIST_METHODS.to_vec(), sctx::LIST_METHODS)
    } else {
        (builtin_functions().collect(), sctx::FUNCTIONS)
    };
    let phrase = |(name, parameters): (&str, &[&str])| {
        let doc = docs.iter().find(|(names, _)| names.split(' ').any(|known| known == name));
        (call(name, parameters.iter().copied()), doc.map_or("", |(_, doc)| doc))
    };
    all.into_iter().map(phrase).collect()
}

/// A call with a blank for each parameter.
pub fn call<'a>(name: &str, parameters: impl Iterator<Item = &'a str>) -> String {
    let blanks: Vec<String> = (1..).zip(parameters).map(|(number, name)| format!("${{{number}:{name}}}")).collect();
    format!("{name}({})", blanks.join(", "))
}

/// Explains the last of some tokens, if it is a word of the language.
pub fn explain(language: Language, tokens: &[Token]) -> Option<Entry> {
    let (word, before) = tokens.split_last()?;
    let previous = before.last().map_or("", |token| token.text);
    let mut head = before.iter().rev().take_while(|token| !matches!(token.text, "{" | "}" | "if" | "do" | "="));
    let is_in_head = head.any(|token| matches!(token.text, "state" | "scchart"));
    let owned = |tables: &[&[Phrase]]| tables.concat().into_iter().map(|(text, doc)| (text.to_owned(), doc)).collect();
    let phrases: Vec<(String, &str)> = match (language, previous) {
        (Language::Behavior, _) => owned(&[behavior::FILE, behavior::SECTIONS, behavior::STATEMENTS, behavior::TYPES]),
        (_, "@") => owned(&[sctx::CHART_ANNOTATIONS, sctx::ANNOTATIONS]),
        (_, ".") => [functions(true), owned(&[sctx::SIZES])].concat(),
        _ => [owned(&[if is_in_head { sctx::CLAUSES } else { &[] }]), functions(false), owned(sctx::WORDS)].concat(),
    };
    let wanted = if word.text == "to" && language == Language::Sctx { previous } else { word.text };
    let is_meant = |text: &str| label(text).split(' ').next().is_some_and(|first| first.eq_ignore_ascii_case(wanted));
    let (text, doc) = phrases.into_iter().find(|(text, _)| is_meant(text))?;
    Some(Entry { code: format!("{}{}", if previous == "@" { "@" } else { "" }, plain(&text)), doc })
}
