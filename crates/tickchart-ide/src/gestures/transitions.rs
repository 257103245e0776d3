//! Drawing and changing transitions.

use tickchart_syntax::{Kind, Node, TextRange, TextSize, View, sctx};

use super::bodies::level;
use super::draft::{Draft, MADE, Mark, typed};
use super::paths::Paths;
use super::spots::{Found, anchor};
use super::{Result, Spot, SpotKind, TransitionKind};
use crate::lines::{ends_line, own_lines};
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
    let is_level = example.is_some_and(|(it, state)| indentation(text, it.range().start()) == indentation(text, anchor(state)));
    Ok(format!("{}{}", indentation(text, source.at), if is_level { "" } else { level(source) }))
}

pub fn add(draft: &mut Draft, [source, target]: [Mark; 2], guard: &str, effects: &str) -> Result {
    let found = draft.get(source)?;
    let (text, state, arrow) = (found.text(), found.node()?.range(), format!("{MADE}go to {}", path(&found, &draft.get(target)?)?));
    let edit = match starts_line(text, state.start()) && ends_line(text, state.end()) {
        true => Edit::insert(line_end(text, state.end()), format!("\n{}{arrow}", margin(&found)?)),
        false => Edit::insert(state.end(), format!(" {arrow}")),
    };
    let transition = draft.make(&found.path, SpotKind::Transition, [edit]);
    set_effects(draft, transition, effects)?;
    // An error in the effects leaves no transition to add to, and is reported later.
    let Some(transition) = draft.subject.filter(|it| draft.get(*it).is_ok_and(|found| found.node().is_ok())) else {
        return Ok(());
    };
    set_guard(draft, transition, guard)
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
    let lines: Option<Vec<TextRange>> = like.iter().map(|node| own_lines(text, node.range()).filter(|it| text[*it].ends_with('\n'))).collect();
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
    let word = TextRange::at(own.words().kind_range.start(), TextSize::of(first_word(found.text(), own.words().kind_range)));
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

pub fn set_guard(draft: &mut Draft, transition: Mark, text: &str) -> Result {
    let found = draft.get(transition)?;
    let own = view(&found)?;
    let next = own.effects().map_or(own.words().kind_range, View::range).start();
    set_part(draft, &found, (own.trigger().map(View::range), next), ("if", text), |kind| kind == Kind::Trigger)
}

pub fn set_effects(draft: &mut Draft, transition: Mark, text: &str) -> Result {
    let found = draft.get(transition)?;
    let own = view(&found)?;
    let part = (own.effects().map(View::range), own.words().kind_range.start());
    set_part(draft, &found, part, ("do", text), |kind| kind == Kind::Effects)
}

/// Replaces the part that starts with `word`, or puts one in front of `next`.
fn set_part(
    draft: &mut Draft,
    found: &Found,
    (old, next): (Option<TextRange>, TextSize),
    (word, text): (&str, &str),
    is_right: fn(Kind) -> bool,
) -> Result {
    let text = typed(text);
    let text = text.strip_prefix(word).filter(|rest| rest.starts_with(char::is_whitespace)).map_or(&*text, str::trim_start);
    let arrow = Found { at: view(found)?.words().kind_range.start(), ..found.clone() };
    draft.subject = Some(draft.mark(&arrow));
    if text.is_empty() {
        // A comment between it and the next word stays.
        let spaces = |old: TextRange| TextSize::of(found.text()) - TextSize::of(found.text()[old.end().into()..].trim_start());
        draft.edit(&found.path, old.map(|old| Edit::delete(TextRange::new(old.start(), spaces(old)))));
        return Ok(());
    }
    let (part, closer) = (format!("{word} {text}"), if text.lines().last().is_some_and(|it| it.contains("//")) && !text.ends_with('"') { "\n" } else { "" });
    let edit = match old {
        Some(old) => Edit::replace(old, format!("{MADE}{part}{closer}")),
        None => Edit::insert(next, format!("{MADE}{part}{closer} ")),
    };
    let start = draft.make(&found.path, SpotKind::Transition, [edit]);
    draft.expect(start, &part, is_right, if word == "if" { "just a condition" } else { "just effects" })
}
