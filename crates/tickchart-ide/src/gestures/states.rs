//! Adding and deleting states, and the words in front of them.

use tickchart_syntax::{Kind, Node, TextRange, View, sctx};

use super::bodies::{append, close_if_empty, home_of_states, open_up, spelt, states_of, take_out};
use super::draft::{Draft, MADE, Mark};
use super::paths::Paths;
use super::spots::{Found, own_start};
use super::{Result, Spot, SpotKind, transitions};
use crate::Edit;
use crate::lines::{insert_before, remove};
use crate::syntax::shape;

pub fn add(draft: &mut Draft, parent: &Spot, name: &str, from: Option<&Spot>) -> Result {
    let (name, parent, from) = (spelt(name)?, draft.find(parent)?, from.map(|from| draft.find(from)).transpose()?);
    let home = home_of_states(draft, parent)?;
    let found = draft.get(home)?;
    refuse_namesake(found.node()?, &name)?;
    // The new state may hide one of its name that is further out.
    let mut paths = Paths::of(found.chart()?);
    paths.add(&name, true, paths.find(found.node()?).unwrap_or(0));
    draft.edit(&found.path, paths.respelt()?);
    open_up(draft, home)?;
    let found = draft.get(home)?;
    let (holder, state) = (found.node()?, format!("state {MADE}{name}"));
    // In these trees a branch needs a clause, and gets one for the user to fill in.
    let edit = match (shape(holder).and_then(sctx::Clause::word), states_of(holder).last()) {
        (Some("reactive"), Some(last)) => {
            insert_before(found.text(), last.range().start(), &format!("{state} when(false)"))
        }
        (Some("best"), _) => append(&found, &format!("{state} score(0)"))?,
        _ => append(&found, &format!("{}{state}", if needs_initial(holder) { "initial " } else { "" }))?,
    };
    let state = draft.make(&found.path, SpotKind::State, [edit]);
    if let Some(from) = from {
        transitions::add(draft, [from, state], "", "")?;
    }
    draft.subject = Some(state);
    Ok(())
}

pub fn needs_initial(holder: Node) -> bool {
    shape(holder).is_none() && states_of(holder).next().is_none()
}

pub fn refuse_namesake(holder: Node, name: &str) -> Result {
    let mut names = states_of(holder).filter_map(|state| state.first::<sctx::Name>()).map(sctx::Name::text);
    match names.any(|other| other == name.trim_start_matches('^')) {
        true => Err(format!("there is already a state `{name}` here")),
        false => Ok(()),
    }
}

/// Adds or removes one of the words in front of `state`, unless it is so already.
pub fn flag(text: &str, state: Node, word: &str, is_wanted: bool) -> Option<Edit> {
    match (state.tokens().find(|token| token.text == word), is_wanted) {
        (Some(token), false) => Some(remove(text, token.range())),
        (None, true) if word == "initial" => Some(Edit::insert(own_start(state), "initial ")),
        (None, true) => {
            Some(Edit::insert(state.tokens().find(|token| token.text == "state")?.start, format!("{word} ")))
        }
        _ => None,
    }
}

/// Makes another state initial, if the one that leaves its region is.
pub fn successor(leaving: &Found) -> Result<Option<Edit>> {
    let (state, holder) = (leaving.node()?, leaving.holder()?);
    let others = || states_of(holder).filter(|other| other.range() != state.range());
    let is_end =
        |other: Node| sctx::State::cast(other).is_some_and(|it| it.flags().is_final || it.flags().is_violation);
    let next = others().min_by_key(|other| (is_end(*other), other.range().start() < state.range().start()));
    Ok(next.filter(|_| state.has("initial")).and_then(|next| flag(leaving.text(), next, "initial", true)))
}

pub fn set_initial(draft: &mut Draft, state: &Spot) -> Result {
    let state = draft.find(state)?;
    let found = draft.get(state)?;
    let (own, holder): (TextRange, _) = (found.state()?.range(), found.holder()?);
    if shape(holder).is_some() {
        return Err("a behaviour tree decides by itself where it starts".to_owned());
    }
    draft.edit(&found.path, states_of(holder).filter_map(|it| flag(found.text(), it, "initial", it.range() == own)));
    draft.subject = Some(state);
    Ok(())
}

pub fn set_final(draft: &mut Draft, state: &Spot, is_final: bool) -> Result {
    let state = draft.find(state)?;
    let found = draft.get(state)?;
    let (text, node, flags) = (found.text(), found.state()?.node(), found.state()?.flags());
    let edits = [flag(text, node, "final", is_final), flag(text, node, "failed", false)];
    draft.edit(&found.path, edits.into_iter().flatten().filter(|_| flags.is_final != is_final));
    draft.subject = Some(state);
    Ok(())
}

/// Of a state or a region.
pub fn delete(draft: &mut Draft, spot: &Spot) -> Result {
    let doomed: Mark = draft.find(spot)?;
    let found = draft.get(doomed)?;
    let node = found.node()?;
    if node.kind() == Kind::Chart || (spot.kind == SpotKind::Region && node.kind() != Kind::Region) {
        return Err("only a state, or a region that is written as one, can be deleted".to_owned());
    }
    let holder = draft.mark(&found.with(found.holder()?));
    draft.edit(&found.path, successor(&found)?);
    // One at a time, since what goes with a line depends on its neighbours.
    loop {
        let found = draft.get(doomed)?;
        let paths = Paths::of(found.chart()?);
        let own = paths.find(found.node()?).unwrap_or(0);
        let mut arriving =
            paths.uses.iter().filter(|it| paths.is_within(it.state, own) && !paths.is_within(it.from, own));
        match arriving.next() {
            Some(test) if test.node.kind() == Kind::InState => {
                let line = found.document.lines().line_col(test.node.range().start()).line + 1;
                return Err(format!(
                    "`{}` in line {line} tests it; change that first",
                    &found.text()[test.node.range()]
                ));
            }
            Some(transition) => draft.edit(&found.path, [take_out(found.text(), transition.node)]),
            None => break draft.edit(&found.path, [take_out(found.text(), found.node()?)]),
        }
    }
    close_if_empty(draft, holder)
}
