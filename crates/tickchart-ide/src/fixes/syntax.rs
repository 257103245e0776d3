//! Cures for text that does not parse, mostly from the habits of other languages.

use tickchart_syntax::{Kind, TextRange, TextSize, Token};

use super::Proposals;
use crate::lines::remove;
use crate::syntax::{line_end, line_start, words};
use crate::{Edit, Language};

/// What people write from habit, and what the language has for it.
const SCTX_HABITS: &[(&str, &str)] = &[
    ("goto", "go to"),
    ("->", "go to"),
    ("to", "go to"),
    ("=", "=="),
    ("==", "="),
    ("and", "&&"),
    ("or", "||"),
    (",", ";"),
];
const BEHAVIOR_HABITS: &[(&str, &str)] = &[("&&", "and"), ("||", "or"), ("!", "not "), ("{", "begin"), ("}", "end")];

pub fn propose(p: &mut Proposals) {
    let (text, range) = (p.text(), p.diagnostic.range);
    let is_sctx = p.document.language() == Some(Language::Sctx);
    let Some(root) = p.root() else { return };
    let token = root.all_tokens().find(|token| token.range().contains(range.start()));
    let (written, whole) = token.map_or(("", range), |token| (token.text, token.range()));
    let habits = if is_sctx { SCTX_HABITS } else { BEHAVIOR_HABITS };
    if let Some((_, meant)) = habits.iter().find(|(habit, _)| *habit == written) {
        p.add(format!("Change to `{}`", meant.trim()), [Edit::replace(whole, *meant)]);
    }
    let other_quotes = ['“', '”', '„', '‘', '’', '\''];
    if written.starts_with(other_quotes) {
        p.add("Use plain quotes", [Edit::replace(whole, format!("\"{}\"", written.trim_matches(other_quotes)))]);
    } else if written.starts_with('"') && token.is_some_and(|token| token.kind == Kind::Invalid) {
        p.add("Close the string", [Edit::insert(whole.start() + TextSize::of(written.trim_end()), "\"")]);
    } else if written.starts_with("/*") {
        p.add("Close the comment", [Edit::insert(line_end(text, whole.start()), " */")]);
    } else if matches!(written, ";" | "#" | "else" | "then" | "}")
        || token.is_some_and(|token| token.kind == Kind::Stray)
    {
        let is_surplus = written != "}" || p.diagnostic.message.contains("closes nothing");
        is_surplus.then(|| p.add(format!("Remove `{}`", written.escape_debug()), [remove(text, whole)]));
    }
    let place = if p.diagnostic.is_unfinished { range.end() } else { range.start() };
    let Some(previous) = words(root).take_while(|token| token.range().end() <= place).last() else { return };
    let start = line_start(text, previous.start);
    let tokens: Vec<Token> = words(root).filter(|it| it.start >= start && it.start < line_end(text, start)).collect();
    if is_sctx {
        chart_line(p, &tokens)
    } else {
        script_line(p, &tokens)
    };
    let expected = p.diagnostic.message.strip_prefix("expected `").and_then(|rest| rest.split_once('`'));
    // Of several words that would do, only a `)` is certain.
    let expected = expected.map(|(word, rest)| if rest.starts_with(" or `)`") { (")", rest) } else { (word, rest) });
    let line = &text[TextRange::new(line_start(text, previous.start), line_end(text, previous.start))];
    let after_effect = p.diagnostic.help.iter().any(|help| help.contains("`;` between")).then_some((";", ""));
    if let Some((word @ (";" | ")" | "]" | "do" | "to" | "then" | "times" | "state" | "fallback"), _)) =
        after_effect.or(expected)
        && p.diagnostic.suggestion.is_none()
        && (word != ")" || line.matches('(').count() > line.matches(')').count())
    {
        let space = if word.len() > 1 { " " } else { "" };
        p.add(format!("Add `{word}`"), [Edit::insert(previous.range().end(), format!("{space}{word}"))]);
    }
}

/// Mistakes that the parser only notices further on in their line.
fn chart_line(p: &mut Proposals, line: &[Token]) -> Option<()> {
    let (text, last) = (p.text(), line.last()?.range().end());
    let position = |word: &str| line.iter().position(|token| token.text == word);
    if let Some([word, next]) = position("not").and_then(|at| line.get(at..at + 2)) {
        p.add("Change `not` to `!`", [Edit::replace(TextRange::new(word.start, next.start), "!")]);
    }
    if let Some(arrow) = position("->").filter(|_| position("to").is_none()) {
        p.add("Change `->` to `go to`", [Edit::replace(line[arrow].range(), "go to")]);
    }
    let (arrow, effects) = (position("to")?.checked_sub(1)?, position("do")?);
    let moved = line.get(effects).filter(|_| effects > arrow).map(|first| TextRange::new(first.start, last))?;
    let edits = [Edit::insert(line[arrow].start, format!("{} ", &text[moved])), remove(text, moved)];
    p.add(format!("Move the effects in front of `{} to`", line[arrow].text), edits);
    Some(())
}

fn script_line(p: &mut Proposals, line: &[Token]) -> Option<()> {
    let equals = line.iter().rposition(|token| token.text == "=" && token.start == p.diagnostic.range.start());
    if let Some([name, sign]) = equals.and_then(|at| line.get(at.checked_sub(1)?..=at)) {
        let has_word = line.iter().any(|token| token.text.eq_ignore_ascii_case("set"));
        let word = (!has_word).then(|| Edit::insert(name.start, "set "));
        p.add(format!("Change to `set {} to`", name.text), word.into_iter().chain([Edit::replace(sign.range(), "to")]));
    } else if let [_, open, .., close] = line
        && (open.text, close.text) == ("(", ")")
    {
        p.add(
            "Write the arguments without parentheses",
            [Edit::replace(open.range(), " "), Edit::delete(close.range())],
        );
    }
    Some(())
}
