//! Drawing and changing transitions.

use tickchart_syntax::{Kind, Node, TextRange, TextSize, View, sctx};

use super::bodies::level;
use super::draft::{Draft, MADE, Mark, typed};
use super::paths::Paths;
use super::spots::{Found, anchor};
use super::{Result, Spot, SpotKind, TransitionKind};
use crate::lines::{ends_line, insert_before, own_lines};
use crate::syntax::{descendants, indentation, line_end, starts_line};
use crate::{Edit, apply};

/// How a state of a chart names another.
fn path(source: &Found, target: &Found) -> Result<String> {
    let paths = Paths::of(source.chart()?);
    let ends = paths.find(source.state()?.node()).zip(paths.find(target.state()?.node()));
    let elsewhere = "a transition cannot lead into another chart's text; draw it to the state that uses that chart";
    let (from, to) = ends.filter(|_| source.path == target.path).ok_or(elsewhere)?;
    paths.spell(Kind::Transition, from, to)
}

/// That of the state's other transitions, or else the one that this file's first transition has below its state.
fn margin(source: &Found) -> Result<String> {
    let text = source.text();
    let has_line = |node: &Node| node.kind() == Kind::Transition && starts_line(text, node.range().start());
    if let Some(other) = source.node()?.children().filter(has_line).last() {
        return Ok(indentation(text, other.range().start()).to_owned());
    }
    let example = descendants(source.chart()?).find(|(node, _)| has_line(node));
    let is_level =
        example.is_some_and(|(it, state)| indentation(text, it.range().start()) == indentation(text, anchor(state)));
    Ok(format!("{}{}", indentation(text, source.at), if is_level { "" } else { level(source) }))
}

pub fn add(draft: &mut Draft, [source, target]: [Mark; 2], guard: &str, effects: &str) -> Result {
    let found = draft.get(source)?;
    let (text, state) = (found.text(), found.node()?.range());
    let parts =
        [("if", guard), ("do", effects)].map(|(word, text)| part(word, text).map_or(String::new(), |it| it + " "));
    let line = format!("{MADE}{}go to {}", parts.concat(), path(&found, &draft.get(target)?)?);
    // Behind a transition that is always taken, it would never be.
    let always = found.state()?.transitions().find(|it| it.trigger().is_none() && it.node().has("go"));
    let edit = match starts_line(text, state.start()) && ends_line(text, state.end()) {
        _ if let Some(always) = always.filter(|_| !parts[0].is_empty()) => {
            insert_before(text, always.range().start(), &line)
        }
        true => Edit::insert(line_end(text, state.end()), format!("\n{}{line}", margin(&found)?)),
        false => Edit::insert(state.end(), format!(" {line}")),
    };
    let start = draft.make(&found.path, SpotKind::Transition, [edit]);
    draft.subject = Some(start);
    let made = draft.get(start)?;
    let behind_guard = draft.mark(&Found { at: made.at + TextSize::of(&parts[0]), ..made });
    expect(draft, start, &parts[0])?;
    expect(draft, behind_guard, &parts[1])
}

/// What the user has typed, behind its word, whether or not that was typed too. `None` if that is nothing.
fn part(word: &str, text: &str) -> Option<String> {
    let text = typed(text);
    let text = text.strip_prefix(word).filter(|rest| rest.starts_with(char::is_whitespace)).unwrap_or(&text).trim();
    let tree = sctx::parse(text);
    let has_comment = tree.root().all_tokens().last().is_some_and(|last| last.text.starts_with("//"));
    (!text.is_empty()).then(|| format!("{word} {text}{}", if has_comment { "\n" } else { "" }))
}

fn expect(draft: &Draft, start: Mark, part: &str) -> Result {
    match part.starts_with("if") {
        true => draft.expect(start, part, |kind| kind == Kind::Trigger, "just a condition"),
        false => draft.expect(start, part, |kind| kind == Kind::Effects, "just effects"),
    }
}

fn view(found: &Found) -> Result<sctx::Transition<'_>> {
    sctx::Transition::cast(found.node()?).ok_or("this takes a transition".to_owned())
}

pub fn retarget(draft: &mut Draft, transition: &Spot, target: &Spot) -> Result {
    let (transition, target) = (draft.find(transition)?, draft.find(target)?);
    let found = draft.get(transition)?;
    let path = path(&found.with(found.holder()?), &draft.get(target)?)?;
    let names = view(&found)?.target().map(View::range).reduce(TextRange::cover);
    draft.edit(&found.path, names.map(|names| Edit::replace(names, path)));
    draft.subject = Some(transition);
    Ok(())
}

/// The texts trade places, with their comments. What stands between them stays.
pub fn reorder(draft: &mut Draft, moved: Mark, position: usize) -> Result {
    let found = draft.get(moved)?;
    let (text, nodes) = (found.text(), found.nodes()?);
    let [.., parent, own] = nodes[..] else { return Ok(()) };
    let like: Vec<Node> = parent.children().filter(|node| node.kind() == own.kind()).collect();
    let lines: Option<Vec<TextRange>> =
        like.iter().map(|node| own_lines(text, node.range()).filter(|it| text[*it].ends_with('\n'))).collect();
    let places = lines.unwrap_or_else(|| like.iter().map(|node| node.range()).collect());
    let present = like.iter().position(|node| node.range() == own.range()).unwrap_or(0);
    let mut texts: Vec<String> = places.iter().map(|place| text[*place].to_owned()).collect();
    let marked = apply(&texts.remove(present), &[Edit::insert(found.at - places[present].start(), MADE)]);
    texts.insert(position.min(texts.len()), marked);
    let edits = places.into_iter().zip(texts).map(|(place, text)| Edit::replace(place, text));
    draft.subject = Some(draft.make(&found.path, found.kind, edits));
    Ok(())
}

pub fn set_kind(draft: &mut Draft, transition: &Spot, kind: TransitionKind) -> Result {
    let transition = draft.find(transition)?;
    let found = draft.get(transition)?;
    let (own, state) = (view(&found)?, found.holder()?);
    let word =
        TextRange::at(own.words().kind_range.start(), TextSize::of(first_word(found.text(), own.words().kind_range)));
    let others = state.all::<sctx::Transition>().filter(|other| other.range() != own.range());
    let aborts = others.filter(|other| other.node().has("abort")).count();
    let present = state.all::<sctx::Transition>().take_while(|other| other.range() != own.range()).count();
    let (text, position) = match kind {
        TransitionKind::Go => ("go", present.max(aborts)),
        TransitionKind::Abort => ("abort", present.min(aborts)),
        TransitionKind::Join => ("join", present.max(aborts)),
        TransitionKind::Fail => ("fail", present.max(aborts)),
    };
    let changed = draft.make(&found.path, SpotKind::Transition, [Edit::replace(word, format!("{MADE}{text}"))]);
    reorder(draft, changed, position)
}

fn first_word(text: &str, range: TextRange) -> &str {
    text[range].split(|character: char| !character.is_ascii_alphabetic()).next().unwrap_or_default()
}

pub fn set_guard(draft: &mut Draft, transition: &Spot, text: &str) -> Result {
    let found = Found::new(draft.original, transition)?;
    let own = view(&found)?;
    let next = own.effects().map_or(own.words().kind_range, View::range).start();
    set_part(draft, &found, own.trigger().map(View::range), next, part("if", text))
}

pub fn set_effects(draft: &mut Draft, transition: &Spot, text: &str) -> Result {
    let found = Found::new(draft.original, transition)?;
    let own = view(&found)?;
    set_part(draft, &found, own.effects().map(View::range), own.words().kind_range.start(), part("do", text))
}

/// Replaces or removes a part, or puts one in front of `next`.
fn set_part(draft: &mut Draft, found: &Found, old: Option<TextRange>, next: TextSize, new: Option<String>) -> Result {
    let arrow = Found { at: view(found)?.words().kind_range.start(), ..found.clone() };
    draft.subject = Some(draft.mark(&arrow));
    let Some(new) = new else {
        let next_word =
            |old: TextRange| TextSize::of(found.text()) - TextSize::of(found.text()[old.end().into()..].trim_start());
        draft.edit(&found.path, old.map(|old| Edit::delete(TextRange::new(old.start(), next_word(old)))));
        return Ok(());
    };
    let edit = match old {
        Some(old) => Edit::replace(old, format!("{MADE}{new}")),
        None => Edit::insert(next, format!("{MADE}{new} ")),
    };
    let start = draft.make(&found.path, SpotKind::Transition, [edit]);
    expect(draft, start, &new)
}
