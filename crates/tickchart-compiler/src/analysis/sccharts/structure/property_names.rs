//! Finds the names in properties, such as `@Invariant "in(Attack) -> seesPlayer"`, for the index.
//!
//! The verifier reads these texts and reports their mistakes. A name that it would find ambiguous refers to each thing
//! that fits.

use tickchart_program::{Role, StateId, ValueType};

use crate::analysis::sccharts::ast::Chart;
use crate::analysis::sccharts::chart::Purpose;
use crate::analysis::sccharts::context::Context;
use crate::analysis::sccharts::scopes::{Meaning, ScopeId, Symbol};
use crate::{Span, limits};

/// A name without dots, and where it is written.
type Word<'a> = (&'a str, Span);

/// How well something fits a path, the least being the best, and the definition that each word then means.
type Match = (u8, Vec<(Span, Span)>);

/// The chart is the root.
pub fn record(cx: &mut Context, chart: &Chart) {
    // Compiling skips this, so it has a count of its own, and gives up without an error.
    let (mut matches, mut work) = (Vec::new(), 0);
    for annotation in &chart.annotations {
        let count = match annotation.name.text.to_ascii_lowercase().as_str() {
            "invariant" | "ltl" | "ctl" | "goal" | "assume" | "fair" => 1,
            "assumerange" => usize::from(annotation.values.len() == 3),
            "assumeuntouched" => annotation.values.len(),
            _ => 0,
        };
        for value in annotation.values.iter().take(count) {
            let paths = paths(cx.sources.slice(value.span), value.span);
            let may_be_state = annotation.is("Goal") && paths.len() == 1;
            for (path, is_state) in paths {
                work += path.len() * (1 + ((cx.outline.states.len() + cx.tables.variables.len()) >> 2));
                if work > limits::WORK {
                    break;
                }
                let mut found = if is_state || may_be_state { states(cx, &path) } else { Vec::new() };
                if found.is_empty() && !is_state {
                    found = values(cx, &path);
                }
                let best = found.iter().map(|(rank, _)| *rank).min();
                matches.extend(found.into_iter().filter(|(rank, _)| Some(*rank) == best).flat_map(|(_, uses)| uses));
            }
        }
    }
    matches.into_iter().for_each(|(name, definition)| cx.recorder.refer(name, definition));
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The dotted names in an annotation's value as it is written at `span`, each with whether it stands for a state.
fn paths(written: &str, span: Span) -> Vec<(Vec<Word<'_>>, bool)> {
    let words = |text: &'_ str| -> Vec<Word<'_>> {
        let start = text.as_ptr().addr() - written.as_ptr().addr();
        let parts = written[start..start + text.len()].split(|character| !is_in_word(character));
        let names = parts.filter(|part| part.starts_with(|first: char| !first.is_ascii_digit()));
        let at = |name: &str| span.range().start + name.as_ptr().addr() - written.as_ptr().addr();
        names.map(|name| (name, Span::new(span.file, at(name)..at(name) + name.len()))).collect()
    };
    let mut rest = written.strip_prefix('"').and_then(|inner| inner.strip_suffix('"')).unwrap_or(written);
    let (mut paths, mut follows_operand, mut is_state) = (Vec::new(), false, false);
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        if let Some(quote) = ["'", "\\\""].into_iter().find(|quote| rest.starts_with(quote)) {
            let Some((inner, _)) = rest[quote.len()..].split_once(quote) else { break };
            paths.extend(is_state.then(|| (words(inner), true)));
            (length, follows_operand, is_state) = (inner.len() + 2 * quote.len(), true, false);
        } else if first == '\\' {
            length += rest[1..].chars().next().map_or(0, char::len_utf8);
        } else if is_in_word(first) || first == '.' {
            length = rest.find(|character| !is_in_word(character) && character != '.').unwrap_or(rest.len());
            let (name, next) = (&rest[..length], rest[length..].trim_start());
            let is_operator = next.starts_with('(') || is_temporal(name, next, follows_operand);
            if !is_operator && !first.is_ascii_digit() && first != '.' {
                paths.push((words(name), is_state));
            }
            (follows_operand, is_state) = (!is_operator, is_operator && matches!(name, "in" | "In" | "entered"));
        } else if !first.is_whitespace() {
            follows_operand = first == ')' || (first == ']' && follows_operand);
        }
        rest = &rest[length..];
    }
    paths.retain(|(path, _)| !path.is_empty());
    paths
}

/// A chart may have a variable called `G` or `R`, so what stands around it decides.
fn is_temporal(name: &str, next: &str, follows_operand: bool) -> bool {
    let is_infix = |word: &str| matches!(word, "U" | "R" | "V");
    let (word, after) = next.split_at(next.find(|character| !is_in_word(character)).unwrap_or(next.len()));
    let after = after.trim_start();
    let starts_operand = |text: &str| {
        text.starts_with(is_in_word)
            || ["(", "!", "[]", "<>"].iter().any(|sign| text.starts_with(sign)) && !text.starts_with("!=")
    };
    let is_prefix = name.len() <= 4 && name.chars().all(|letter| "GFX".contains(letter));
    (is_infix(name) && follows_operand)
        || (is_prefix && starts_operand(next) && !(is_infix(word) && starts_operand(after)))
}

/// How `path` leads to `state`: all the way, from some state around it, or with regions or gaps.
fn way_to(cx: &Context, state: StateId, path: &[Word]) -> Option<Match> {
    let (mut left, mut uses, mut rank) = (path, Vec::new(), 0);
    for id in cx.outline.self_and_ancestors(state) {
        let outline = &cx.outline.states[id.index()];
        let Some(region) = outline.parent else { break };
        let steps = [
            (&outline.name, cx.tables.states[id.index()].span, true),
            (&cx.outline.regions[region.index()].name, cx.tables.regions[region.index()].span, false),
        ];
        for (name, span, is_state) in steps.into_iter().skip(usize::from(outline.is_nameless)) {
            match left.split_last() {
                Some(((word, at), outer)) if name.split('[').next() == Some(word) && (is_state || !uses.is_empty()) => {
                    (left, rank) = (outer, if is_state { rank } else { 2 });
                    uses.push((*at, span));
                }
                _ if !is_state => {}
                None => rank = rank.max(1),
                Some(_) if uses.is_empty() => return None,
                Some(_) => rank = 3,
            }
        }
    }
    left.is_empty().then_some((rank, uses))
}

fn states(cx: &Context, path: &[Word]) -> Vec<Match> {
    let named = (1..cx.outline.states.len()).filter(|state| !cx.outline.states[*state].is_nameless);
    named.filter_map(|state| way_to(cx, StateId::new(state), path)).collect()
}

/// Variables of the root come first, then those of states, and then enums and functions.
fn values(cx: &Context, path: &[Word]) -> Vec<Match> {
    let mut found = Vec::new();
    for (id, scope) in cx.scopes.all() {
        for (position, (word, at)) in path.iter().copied().enumerate() {
            let Some((symbol, at)) = with_name(|name| scope.get(name), (word, at)) else { continue };
            let (states, members) = (&path[..position], &path[position + 1..]);
            let fit = match &symbol.meaning {
                Meaning::Place(place) => {
                    let variable = cx.variable(place.variable);
                    match &variable.exposure {
                        _ if variable.span != symbol.span || variable.role == Role::Temporary => None,
                        Some(exposure) => {
                            states.is_empty().then(|| (if exposure.name.contains('.') { 8 } else { 0 }, Vec::new()))
                        }
                        None => local(cx, scope.state, states, variable.identity.name.contains('.')),
                    }
                }
                Meaning::Record(..) if id == ScopeId::ROOT => states.is_empty().then(|| (0, Vec::new())),
                Meaning::Record(..) => local(cx, scope.state, states, false),
                Meaning::Constant(operand) if !matches!(operand.ty, ValueType::Enum(_)) => None,
                Meaning::Constant(_) | Meaning::Enumeration(..) | Meaning::Signature(..) => {
                    states.is_empty().then(|| (7, Vec::new()))
                }
                _ => None,
            };
            found.extend(fit.and_then(|(rank, mut uses)| {
                uses.push((at, symbol.span));
                follow(cx, &symbol.meaning, members, &mut uses).map(|()| (rank, uses))
            }));
        }
    }
    found
}

/// The symbol that a word names, and the part of the word that does: `V_val` is the value of the signal `V`.
fn with_name<'s, 'a>(get: impl Fn(&str) -> Option<&'s Symbol<'a>>, (word, at): Word) -> Option<(&'s Symbol<'a>, Span)> {
    get(word).map(|symbol| (symbol, at)).or_else(|| {
        let signal = word.strip_suffix("_val")?;
        Some((get(signal)?, Span { end: at.start + signal.len() as u32, ..at }))
    })
}

/// For a variable of `state`, behind the names of some `states`.
fn local(cx: &Context, state: StateId, states: &[Word], is_member: bool) -> Option<Match> {
    let (rank, uses) = way_to(cx, state, states)?;
    Some((1 + rank + 2 * u8::from(is_member), uses))
}

fn follow(cx: &Context, meaning: &Meaning, members: &[Word], uses: &mut Vec<(Span, Span)>) -> Option<()> {
    let Some((member, rest)) = members.split_first() else { return Some(()) };
    match meaning {
        Meaning::Record(scope, _) | Meaning::Enumeration(_, scope) => {
            let (symbol, at) = with_name(|name| cx.scopes[*scope].get(name), *member)?;
            uses.push((at, symbol.span));
            follow(cx, &symbol.meaning, rest, uses)
        }
        Meaning::Place(place) => {
            if let Purpose::Presence(signal) = cx.variable(place.variable).purpose {
                let field = cx.tables.signals[signal].fields.iter().find(|field| field.name == member.0)?;
                uses.push((member.1, field.span));
            }
            Some(())
        }
        _ => None,
    }
}
