//! Gestures that give states another parent.

use tickchart_syntax::{Kind, Node, TextRange, TextSize, View, sctx};

use super::bodies::{
    append, close_if_empty, home_of_states, inside, level, lifted, open_up, spelt, states_of, take_out,
};
use super::draft::{Draft, MADE, Mark};
use super::paths::{Paths, written_name};
use super::spots::Found;
use super::states::{flag, needs_initial, refuse_namesake, successor};
use super::{Result, Spot, SpotKind};
use crate::change::range_of;
use crate::descriptions::name_of;
use crate::lines::{indented, own_lines};
use crate::navigation::is_in_main_file;
use crate::rename::former::add_former_name;
use crate::syntax::{indentation, line_end, shape};
use crate::{DefinitionKind, Edit};

/// A save finds a state that has moved by its name, unless another has that too.
fn former_path(found: &Found, state: Node, [before, after]: [&Paths; 2]) -> Vec<Edit> {
    let Some((own, name)) = before.find(state).zip(name_of(state)) else { return Vec::new() };
    let (old, new) = (before.dotted(own), after.dotted(own));
    if old != new && after.has_namesake(own) {
        add_former_name(&found.document, name.range(), &old, &new)
    } else {
        Vec::new()
    }
}

pub fn move_state(draft: &mut Draft, state: &Spot, into: &Spot) -> Result {
    let (state, into) = (draft.find(state)?, draft.find(into)?);
    let home = home_of_states(draft, into)?;
    let (found, target) = (draft.get(state)?, draft.get(home)?);
    let (node, destination, before) = (found.state()?.node(), target.node()?, Paths::of(found.chart()?));
    let ends = before.find(node).zip(before.find(destination)).filter(|_| found.path == target.path);
    let (own, parent) = ends.ok_or("a state can only move within its chart")?;
    draft.subject = Some(state);
    if before.is_within(parent, own) {
        return Err("a state cannot move into itself".to_owned());
    } else if found.holder()?.range() == destination.range() {
        return Ok(());
    }
    refuse_namesake(destination, written_name(found.text(), node))?;
    let (mut after, source) = (before.clone(), draft.mark(&found.with(found.holder()?)));
    after.set_parent(own, parent);
    if before.parallel_region(own).is_some_and(|region| !after.is_within(own, region)) {
        let name = written_name(found.text(), node);
        draft.notes.push(format!("A save made in `{name}` no longer fits, since other states were active beside it."));
    }
    let meanings: Vec<Mark> = outer_names(draft, &found)?.iter().map(|(_, defined)| draft.mark(defined)).collect();
    let initial = flag(found.text(), node, "initial", needs_initial(destination));
    let edits = former_path(&found, node, [&before, &after]).into_iter().chain(initial).chain(successor(&found)?);
    draft.edit(&found.path, edits.chain(after.respelt()?));
    open_up(draft, home)?;
    let (found, target) = (draft.get(state)?, draft.get(home)?);
    let arrival = append(&target, &lifted(found.text(), found.node()?, true))?;
    let moved = draft.make(&found.path, SpotKind::State, [arrival]);
    let found = draft.get(state)?;
    draft.edit(&found.path, [take_out(found.text(), found.node()?)]);
    close_if_empty(draft, source)?;
    draft.subject = Some(moved);
    for (name, now) in outer_names(draft, &draft.get(moved)?)? {
        if meanings.iter().all(|then| draft.get(*then).is_ok_and(|then| then.at != now.at)) {
            return Err(format!("`{name}` would then mean another `{name}`; rename one of them first"));
        }
    }
    Ok(())
}

/// The names in a state, other than those of states, that its file defines outside it. Each with its definition.
fn outer_names(draft: &Draft, state: &Found) -> Result<Vec<(String, Found)>> {
    let (own, analysis) = (state.node()?.range(), draft.workspace.analysis(&state.path).ok_or("it cannot be read")?);
    let (index, is_inside) = (&analysis.index, |span| is_in_main_file(span) && own.contains_range(range_of(span)));
    let bound = index.bindings.iter().filter(|it| is_inside(it.chart)).filter_map(|it| it.actual);
    let used = index.references.iter().filter(|it| is_inside(it.span)).map(|it| it.definition).chain(bound);
    let outer = used.map(|id| &index.definitions[id.0]).filter(|it| is_in_main_file(it.span) && !is_inside(it.span));
    let values = outer.filter(|it| !matches!(it.kind, DefinitionKind::State | DefinitionKind::Region));
    Ok(values.map(|it| (it.name.clone(), Found { at: range_of(it.span).start(), ..state.clone() })).collect())
}

pub fn wrap(draft: &mut Draft, states: &[Spot], name: &str) -> Result {
    let (name, mut all) =
        (spelt(name)?, states.iter().map(|it| Found::new(draft.original, it)).collect::<Result<Vec<_>>>()?);
    all.sort_by_key(|found| found.at);
    all.dedup_by_key(|found| found.at);
    let first = all.first().ok_or("select the states to wrap")?;
    let (holder, before) = (first.holder()?, Paths::of(first.chart()?));
    let mut after = before.clone();
    let wrapper = after.add(&name, true, before.find(holder).unwrap_or(0));
    refuse_namesake(holder, &name)?;
    let nodes = all.iter().map(|found| found.state().map(View::node)).collect::<Result<Vec<Node>>>()?;
    for (found, node) in all.iter().zip(&nodes) {
        let is_sibling = found.path == first.path && found.holder()?.range() == holder.range();
        after.set_parent(
            before.find(*node).filter(|_| is_sibling).ok_or("only states of one region can be wrapped")?,
            wrapper,
        );
    }
    if nodes.iter().any(|node| sctx::State::cast(*node).is_some_and(|state| state.flags().is_final)) {
        return Err("a final state would then no longer end its region; wrap only the others".to_owned());
    }
    let outer = before.find(holder).map(|holder| before.state_of(holder));
    if before.uses.iter().any(|it| it.node.has("shallow") && Some(it.state) == outer) && nodes.len() > 1 {
        draft.notes.push(format!("`shallow history` now resumes only `{name}`, and not the state inside it."));
    }
    let was_initial = nodes.iter().any(|node| node.has("initial"));
    let (shape, taken) = branch_clauses(first.text(), holder, &nodes)?;
    let initial = flag(first.text(), nodes[0], "initial", true).filter(|_| !was_initial && shape.is_none());
    let marks: Vec<Mark> = all.iter().map(|found| draft.mark(found)).collect();
    let former = nodes.iter().flat_map(|node| former_path(first, *node, [&before, &after]));
    draft.edit(&first.path, former.chain(initial).chain(taken).chain(after.respelt()?).collect::<Vec<_>>());
    let head = format!("{}state {MADE}{name}{}", if was_initial { "initial " } else { "" }, shape.unwrap_or_default());
    let holder = draft.mark(&first.with(holder));
    draft.subject = Some(enclose(draft, holder, &marks, &head, SpotKind::State)?);
    Ok(())
}

/// In a behaviour tree, the clauses of a new branch around others, and the edits that take clauses from those.
fn branch_clauses(text: &str, tree: Node, branches: &[Node]) -> Result<(Option<String>, Vec<Edit>)> {
    let Some(shape) = shape(tree) else { return Ok((None, Vec::new())) };
    let word = shape.word().unwrap_or_default();
    let [branch] = branches else {
        return match word {
            "random" | "best" | "reactive" => Err(format!("a `{word}` tree weighs each branch, so wrap one at a time")),
            _ => Ok((Some(format!(" {word}")), Vec::new())),
        };
    };
    // The tree chooses by these, so it must find them on the new branch.
    let is_chosen_by =
        |clause: &sctx::Clause| matches!(clause.word(), Some("when" | "while" | "cooldown" | "weight" | "score"));
    let taken: Vec<TextRange> = branch.all().filter(is_chosen_by).map(View::range).collect();
    let clauses: String = taken.iter().map(|clause| format!(" {}", &text[*clause])).collect();
    let with_space = |clause: TextRange| {
        TextRange::new(TextSize::of(text[..clause.start().into()].trim_end_matches(' ')), clause.end())
    };
    Ok((Some(format!("{clauses} sequence")), taken.into_iter().map(with_space).map(Edit::delete).collect()))
}

/// Puts states of one holder between new braces, where the first of them is.
fn enclose(draft: &mut Draft, holder: Mark, states: &[Mark], head: &str, kind: SpotKind) -> Result<Mark> {
    open_up(draft, holder)?;
    let all = states.iter().map(|state| draft.get(*state)).collect::<Result<Vec<Found>>>()?;
    let (first, mut inner) = (all.first().ok_or("there are no states")?, String::new());
    let (text, siblings): (_, Vec<Node>) = (first.text(), states_of(first.holder()?).collect());
    let extent = |node: Node| own_lines(text, node.range()).unwrap_or(node.range());
    let (mut last, mut taken): (Option<Node>, Vec<(TextRange, usize)>) = (None, Vec::new());
    for (position, found) in all.iter().enumerate() {
        let node = found.node()?;
        let is_next = |last: &Node| {
            siblings.windows(2).any(|pair| (pair[0].range(), pair[1].range()) == (last.range(), node.range()))
        };
        // What stands between neighbours goes with them.
        let between = last.filter(is_next).map(|last| &text[TextRange::new(extent(last).end(), extent(node).start())]);
        inner.extend(
            between
                .filter(|it| !it.trim_matches(' ').is_empty())
                .iter()
                .flat_map(|it| it.lines())
                .map(|line| format!("{}\n", line.trim())),
        );
        inner += &(lifted(text, node, false) + "\n");
        match taken.last_mut().filter(|_| between.is_some()) {
            Some((run, _)) => *run = run.cover(extent(node)),
            None => taken.push((extent(node), position)),
        }
        last = Some(node);
    }
    let block = format!("{head} {{\n{}\n}}", indented(inner.trim_end(), level(first)));
    let (place, margin) = (taken[0].0, indentation(text, first.at));
    let block = match text[place].ends_with('\n')
        || line_end(text, place.end()) == place.end() && text[place].starts_with(margin)
    {
        true => indented(&block, margin) + if text[place].ends_with('\n') { "\n" } else { "" },
        false => indented(&block, margin).trim_start().to_owned(),
    };
    let later: Vec<Mark> = states[taken.get(1).map_or(states.len(), |(_, position)| *position)..].to_vec();
    let made = draft.make(&first.path, kind, [Edit::replace(place, block)]);
    for state in later {
        let found = draft.get(state)?;
        draft.edit(&found.path, [take_out(found.text(), found.node()?)]);
    }
    Ok(made)
}

pub fn add_region(draft: &mut Draft, parent: &Spot, name: &str) -> Result {
    let (name, parent) = (spelt(name)?, draft.find(parent)?);
    let found = inside(draft, parent).and_then(|parent| draft.get(parent))?;
    let holder = if found.node()?.kind() == Kind::Region { found.holder()? } else { found.node()? };
    let mut regions = super::bodies::contents(holder).filter(|node| node.kind() == Kind::Region);
    if shape(holder).is_some() {
        return Err(
            "a behaviour tree has branches, not regions; for several at once, give it the clause `parallel`".to_owned()
        );
    } else if regions
        .any(|region| region.first::<sctx::Name>().is_some_and(|it| it.text() == name.trim_start_matches('^')))
    {
        return Err(format!("there is already a region `{name}` here"));
    }
    let parent = draft.mark(&found.with(holder));
    // A state that can end must not wait for the new region.
    let regions = super::bodies::contents(holder).filter(|node| node.kind() == Kind::Region).chain([holder]);
    let is_final = |state: Node| sctx::State::cast(state).is_some_and(|state| state.flags().is_final);
    let kind = if regions.flat_map(states_of).any(is_final) { "final region" } else { "region" };
    let loose: Vec<Mark> = states_of(holder).map(|state| draft.mark(&found.with(state))).collect();
    if !loose.is_empty() {
        enclose(draft, parent, &loose, if name == "Main" { "region First" } else { "region Main" }, SpotKind::Region)?;
    }
    open_up(draft, parent)?;
    let found = draft.get(parent)?;
    // A name of its own leaves the meaning of every path as it is.
    let is_free = |state: &String| crate::syntax::words(found.chart().unwrap_or(holder)).all(|word| word.text != state);
    let mut names = ["Idle".to_owned(), format!("{}Idle", name.trim_start_matches('^'))]
        .into_iter()
        .chain((2..).map(|it| format!("Idle{it}")));
    let region = format!(
        "{MADE}{kind} {name} {{\n{}initial state {}\n}}",
        level(&found),
        names.find(is_free).unwrap_or_default()
    );
    draft.subject = Some(draft.make(&found.path, SpotKind::Region, [append(&found, &region)?]));
    Ok(())
}
