//! Makes the inside of a state a chart of its own.

use std::collections::BTreeMap;

use tickchart_compiler::analysis::{Definition, DefinitionKind, ImplicitBinding};
use tickchart_syntax::{Kind, Node, TextRange, TextSize, View, sctx};

use super::bodies::{contents, head_end, level, lifted, spelt, take_out};
use super::draft::{Draft, KEPT_BREAK};
use super::paths::Paths;
use super::spots::{Found, is_item};
use super::{Result, Spot, SpotKind};
use crate::Edit;
use crate::change::range_of;
use crate::descriptions::{Descriptions, type_name};
use crate::lines::{indented, insert_after, insert_before, remove};
use crate::names::Names;
use crate::navigation::is_in_main_file;
use crate::syntax::{enclosing, escaped, head, indentation, nodes_around, shape};

pub fn extract(draft: &mut Draft, state: &Spot, name: &str) -> Result {
    let (name, state) = (spelt(name)?, draft.find(state)?);
    let found = draft.get(state)?;
    let (text, node, chart) = (found.text(), found.state()?.node(), found.chart()?);
    let body =
        node.first::<sctx::Body>().filter(|_| contents(node).next().is_some() && node.first::<sctx::Bases>().is_none());
    let body = body.ok_or("only a state with an inside of its own can become a chart")?.node();
    let analysis = draft.original.analysis(&found.path).ok_or("the chart cannot be read")?;
    let names = Names::new(&analysis, &found.document);
    if names.all().map(|id| names.get(id)).any(|it| it.kind == DefinitionKind::Chart && it.name == name) {
        return Err(format!("there is already a chart named `{name}`"));
    }
    refuse_leaving(&found, node)?;
    // Such a clause ends and restarts the states inside, but not the state's own variables and actions.
    let restarts = |word: &&str| ["repeat", "retry", "until", "timeout"].contains(word);
    if let Some(word) = node.all::<sctx::Clause>().filter_map(sctx::Clause::word).find(restarts)
        && contents(node).any(is_item)
    {
        return Err(format!(
            "`{word}` would then act on its variables and actions too; wrap its states, and extract that"
        ));
    }
    let (mut declarations, mut enumerations) = (Vec::new(), Vec::new());
    for (definition, is_written) in needs(names, chart, body) {
        let own = range_of(definition.span);
        match definition.kind {
            DefinitionKind::Enumeration if is_in_main_file(definition.span) => {
                enumerations.extend(enclosing(chart, own, Kind::Enumeration).map(|it| draft.mark(&found.with(it))));
            }
            _ => declarations.push(formal(names, definition, is_written)?),
        }
    }
    declarations.sort_by_key(|line| ["extern", "input", "output"].iter().position(|word| line.starts_with(word)));
    let gap = if declarations.is_empty() { "" } else { "\n\n" };
    let inside = indented(&format!("{}{gap}{}", declarations.join("\n"), inner_text(text, body)), level(&found));
    let shape = shape(node).map(View::range);
    let clause = shape.map(|shape| format!(" {}", &text[shape])).unwrap_or_default();
    let braces = TextRange::new(head_end(node), body.range().end());
    let comments: String = text[TextRange::new(braces.start(), body.range().start())].trim_end().to_owned();
    let new = insert_after(text, chart.range(), &format!("scchart {name}{clause} {{\n{inside}\n}}"), true);
    draft.edit(&found.path, [Edit::replace(braces, format!(" is {name}{comments}")), new]);
    let changed = draft.get(state)?;
    draft.edit(&found.path, shape.map(|shape| remove(changed.text(), shape)));
    // Both charts must see an enum, so it moves in front of them.
    for enumeration in enumerations {
        let found = draft.get(enumeration)?;
        let (text, node) = (found.text(), found.node()?);
        let outside = insert_before(text, found.chart()?.range().start(), &format!("{}\n", lifted(text, node, false)));
        draft.make(&found.path, SpotKind::Item, [outside, take_out(text, node)]);
    }
    draft.subject = Some(state);
    Ok(())
}

fn refuse_leaving(found: &Found, state: Node) -> Result {
    let (paths, body) = (Paths::of(found.chart()?), state.first::<sctx::Body>().map(View::range).unwrap_or_default());
    let own = paths.find(state).unwrap_or(0);
    let mut inner =
        paths.uses.iter().filter(|it| it.node.kind() == Kind::Transition && body.contains_range(it.node.range()));
    inner.find(|it| it.state == own || !paths.is_within(it.state, own)).map_or(Ok(()), |leaving| {
        let line = found.document.lines().line_col(leaving.node.range().start()).line + 1;
        Err(format!("the transition in line {line} leaves this state from inside; let it go to a final state first"))
    })
}

/// What a body uses of the chart around it, in the order of declaration, each with whether the body writes it.
fn needs<'a>(names: Names<'a>, chart: Node, body: Node) -> Vec<(&'a Definition, bool)> {
    let (index, mut descriptions) = (&names.analysis.index, Descriptions::new(names));
    let is_in = |node: Node, span| is_in_main_file(span) && node.range().contains_range(range_of(span));
    let references = index.references.iter().filter(|it| is_in(body, it.span));
    let mut uses: Vec<_> = references.map(|it| (it.definition, is_written(body, range_of(it.span)))).collect();
    for ImplicitBinding { formal, actual, .. } in index.bindings.iter().filter(|it| is_in(body, it.chart)) {
        uses.extend(actual.map(|actual| (actual, !descriptions.of(names.get(*formal)).is_input)));
    }
    let mut needed: BTreeMap<TextSize, (&Definition, bool)> = BTreeMap::new();
    while let Some((id, is_written)) = uses.pop() {
        use DefinitionKind::{Chart, EnumValue, Parameter, Region, State};
        let definition = names.get(id);
        let is_outer = is_in(chart, definition.span) && !is_in(body, definition.span);
        if !is_outer || matches!(definition.kind, Chart | EnumValue | Parameter | Region | State) {
            continue;
        }
        let own = range_of(definition.span);
        if !needed.contains_key(&own.start()) {
            // The enums that its declaration names are needed too.
            let [.., declaration, node, _] = nodes_around(chart, own)[..] else { continue };
            let parts = [Some(node), declaration.first::<sctx::DeclarationHead>().map(View::node)];
            let named = index.references.iter().filter(|it| parts.iter().flatten().any(|part| is_in(*part, it.span)));
            uses.extend(
                named
                    .map(|it| (it.definition, false))
                    .filter(|(id, _)| names.get(*id).kind == DefinitionKind::Enumeration),
            );
        }
        needed.entry(own.start()).or_insert((definition, false)).1 |= is_written;
    }
    needed.into_values().collect()
}

/// A name that a binding or a list's method gets may be written too.
fn is_written(body: Node, name: TextRange) -> bool {
    let [.., outer, user, place, _] = nodes_around(body, name)[..] else { return false };
    match user.kind() {
        Kind::Assignment | Kind::Evaluation => user.range().start() == place.range().start(),
        Kind::Call => outer.kind() == Kind::Evaluation,
        Kind::Argument => user.has("&") || outer.kind() == Kind::Binding,
        _ => false,
    }
}

/// The declaration that a name of the outer chart gets in the new one.
fn formal(names: Names, definition: &Definition, is_written: bool) -> Result<String> {
    let description = Descriptions::new(names).of(definition);
    let is_constant = definition.kind == DefinitionKind::Constant;
    let (name, side) = (
        escaped(&definition.name),
        if is_written && !description.is_input && !is_constant { "output" } else { "input" },
    );
    let sizes: String = definition
        .shape
        .iter()
        .map(|size| format!("[{}{size}]", if description.is_list { "max " } else { "" }))
        .collect();
    let nodes =
        names.document.tree().map(|tree| nodes_around(tree.root(), range_of(definition.span))).unwrap_or_default();
    match (definition.kind, &definition.ty, &nodes[..]) {
        (DefinitionKind::Function, ..) => Ok(description.code),
        (DefinitionKind::Signal, _, [.., declaration, variable, _]) => {
            let ty = declaration.first::<sctx::DeclarationHead>().and_then(sctx::DeclarationHead::ty);
            let ty = ty.map(|ty| head(ty.node(), &[]) + " ").unwrap_or_default();
            let parameters: Vec<String> =
                variable.all::<sctx::Parameter>().map(|it| head(it.node(), &[Kind::Combiner])).collect();
            let parameters = if parameters.is_empty() { String::new() } else { format!("({})", parameters.join(", ")) };
            Ok(format!("{side} signal {ty}{name}{sizes}{parameters}"))
        }
        (DefinitionKind::Variable | DefinitionKind::Constant, Some(ty), _) => {
            let is_clock = description.code.split(' ').any(|word| word == "clock");
            Ok(format!("{side} {} {name}{sizes}", if is_clock { "clock" } else { type_name(ty) }))
        }
        _ => Err(format!(
            "it uses `{}`, which cannot be passed to another chart; move that into the state first",
            definition.name
        )),
    }
}

/// What stands between a body's braces, without its margin.
fn inner_text(text: &str, body: Node) -> String {
    let start = body.range().start() + TextSize::new(1);
    let strings = body.all_tokens().filter(|token| matches!(token.kind, Kind::String | Kind::Host));
    let kept: Vec<Edit> =
        strings.map(|it| Edit::replace(it.range() - start, it.text.replace('\n', &KEPT_BREAK.to_string()))).collect();
    let inner = crate::apply(&text[TextRange::new(start, body.range().end() - TextSize::new(1))], &kept);
    let margin = body.children().next().map_or("", |first| indentation(text, first.range().start()));
    inner
        .trim()
        .lines()
        .map(|line| line.strip_prefix(margin).unwrap_or(line.trim_start()))
        .collect::<Vec<_>>()
        .join("\n")
}
