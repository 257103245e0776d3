//! Cures that change, add or remove a few words.

use tickchart_program::suggest::closest;
use tickchart_syntax::{Kind, TextRange, TextSize};

use super::Proposals;
use crate::lines::remove;
use crate::syntax::{enclosing, escaped, is_name_part, line_start, nodes_around, run_at, words};
use crate::{Edit, Language};

/// For a code, words of the construct at the diagnostic, and what to write for them. Nothing removes them.
const REPLACEMENTS: &[(&str, &str, &str)] = &[
    ("arguments", "&", ""),
    ("delayed-signal", "delayed", ""),
    ("double-step", "go", "abort"),
    ("history", "history", ""),
    ("initial-state", "initial", ""),
    ("instantaneous-loop", "immediate", ""),
    ("instantaneous-loop", "join", "delayed join"),
    ("instantaneous-loop", "fail", "delayed fail"),
    ("join", "join", "go"),
    ("list", "max", ""),
    ("not-constant", "const", ""),
    ("override", "override", ""),
    ("override", "region", "override region"),
    ("duplicate-name", "method", "override method"),
    ("task", "weak", ""),
    ("tree", "initial", ""),
    ("tree", "final", ""),
    ("unsupported", "host", ""),
];

pub fn propose(p: &mut Proposals) {
    suggestion(p);
    for edit in &p.diagnostic.rewrites {
        p.add(format!("Change to `{}`", brief(&edit.text)), [edit.clone()]);
    }
    match (p.document.language(), p.diagnostic.code) {
        (Some(Language::Xml | Language::Fsm), _) => {}
        (_, "syntax") => super::syntax::propose(p),
        (Some(Language::Sctx), "reserved-word") => _ = escape(p),
        (_, "number") => number(p),
        (Some(Language::Sctx), _) => _ = replacements(p),
        _ => {}
    }
}

fn brief(text: &str) -> String {
    let line = text[..text.floor_char_boundary(60)].lines().next().unwrap_or_default();
    format!("{line}{}", if line.len() < text.len() { "…" } else { "" })
}

/// The diagnostic may cover more than the misspelt word, or stand just behind it.
fn suggestion(p: &mut Proposals) {
    let Some(meant) = &p.diagnostic.suggestion else { return };
    let (text, range, meant) = (p.text(), p.diagnostic.range, meant.trim_matches(['<', '>']));
    let is_part = |character: char| is_name_part(character) || (character == '.' && meant.contains('.'));
    let runs = |within: TextRange| -> Vec<TextRange> {
        let starts = text[within].char_indices().take(4096).filter(|(_, character)| is_part(*character));
        let mut runs: Vec<_> =
            starts.map(|(at, _)| run_at(text, within.start() + TextSize::new(at as u32), is_part)).collect();
        runs.dedup();
        runs
    };
    let is_near = |run: &TextRange| closest(&text[*run], [meant]).is_some();
    let (inside, line) = (runs(range), runs(TextRange::new(line_start(text, range.start()), range.end())));
    let near = inside.iter().chain(line.iter().rev()).copied().find(is_near);
    let is_name = p.document.language() == Some(Language::Sctx) && p.diagnostic.code != "syntax";
    let whole = Some(range).filter(|_| !p.written().starts_with(['"', '<']));
    for word in near.into_iter().chain(inside.first().copied()).chain(whole).take(1) {
        let tag_end = format!("</{}>", &text[word]);
        let closer = text[word.end().into()..].find(&tag_end).filter(|_| text[..word.start().into()].ends_with('<'));
        let closer = closer.map(|at| TextRange::at(word.end() + TextSize::new(at as u32 + 2), word.len()));
        let title = format!("Change to `{meant}`");
        p.add(&title, [word].into_iter().chain(closer).map(|word| Edit::replace(word, meant)));
        if is_name && escaped(meant) != meant {
            p.add(&title, [Edit::replace(word, escaped(meant))]);
        }
    }
}

/// Wherever the word is meant as a name.
fn escape(p: &mut Proposals) -> Option<()> {
    let word = p.written();
    let names = crate::syntax::descendants(p.root()?).filter(|(node, parent)| {
        node.kind() == Kind::Name && &p.text()[node.range()] == word && parent.kind() != Kind::Annotation
    });
    let edits: Vec<Edit> = names.map(|(node, _)| Edit::insert(node.range().start(), "^")).collect();
    p.add(format!("Write `^{word}` wherever it is a name"), edits);
    Some(())
}

fn number(p: &mut Proposals) {
    let written = p.written();
    let digits = written.trim_end_matches(char::is_alphabetic);
    let meant = match (&written[digits.len()..], digits.parse::<f64>()) {
        ("", _) => format!("{digits}.0"),
        ("s" | "sec", _) => digits.to_owned(),
        // A chart with a unit of its own does not count in seconds.
        ("ms", Ok(count)) if !p.text().contains("@TimeUnit") => (count / 1000.0).to_string(),
        _ => return,
    };
    p.add(format!("Change to `{meant}`"), [Edit::replace(p.diagnostic.range, meant)]);
}

fn replacements(p: &mut Proposals) -> Option<()> {
    use Kind::{Action, Argument, Declaration, Enumeration, Error, Function, Record, Region, State, Transition};
    let (root, text, code) = (p.root()?, p.text(), p.diagnostic.code);
    for range in p.ranges() {
        let is_construct = |kind| {
            matches!(kind, Action | Declaration | Enumeration | Error | Function | Record | Region | State | Transition)
        };
        let construct = nodes_around(root, range).into_iter().rfind(|node| is_construct(node.kind()));
        let construct = enclosing(root, range, Argument).filter(|_| code == "arguments").or(construct)?;
        let own = || words(construct).take_while(|token| token.text != "{");
        for (_, old, new) in REPLACEMENTS.iter().filter(|(known, ..)| *known == code) {
            let Some(word) = own().find(|token| token.text == *old) else { continue };
            let qualifier = own().find(|token| *old == "history" && matches!(token.text, "shallow" | "deep"));
            let word = qualifier.map_or(word.range(), |qualifier| qualifier.range().cover(word.range()));
            let line = p.document.lines().line_col(word.start()).line + 1;
            let place = if range == p.diagnostic.range { String::new() } else { format!(" in line {line}") };
            match new.strip_suffix(old) {
                _ if new.is_empty() => p.add(format!("Remove `{}`{place}", &text[word]), [remove(text, word)]),
                // Such a word stands at the start of a transition.
                Some(added) => {
                    let start = if construct.kind() == Transition { construct.range() } else { word }.start();
                    p.add(format!("Add `{}`{place}", added.trim()), [Edit::insert(start, added)]);
                }
                None if place.is_empty() => p.add(format!("Change to `{new} to`"), [Edit::replace(word, *new)]),
                None => {}
            }
        }
    }
    Some(())
}
