//! Cures in SCCharts that move things, or change how the chart runs.

use tickchart_syntax::{Kind, Node, TextRange, View, sctx};

use super::Proposals;
use crate::descriptions::name_of;
use crate::lines::{insert_after, move_before, own_lines, remove};
use crate::syntax::{descendants, enclosing, indentation, line_end, nodes_around};
use crate::{Edit, Severity, definitions};

/// Each is a compilation to try.
const MOST_READS: usize = 6;

pub fn propose(p: &mut Proposals) -> Option<()> {
    let (root, range, text) = (p.root()?, p.diagnostic.range, p.text());
    match p.diagnostic.code {
        "abort-order" | "never-taken" => {
            let (earlier, _) = p.diagnostic.related.iter().find(|(place, _)| place.range != range)?;
            let [late, early] = [range, earlier.range].map(|range| enclosing(root, range, Kind::Transition));
            let what = if p.diagnostic.code == "abort-order" { "abort" } else { "transition" };
            p.add(format!("Move the {what} up"), move_before(text, late?.range(), early?.range().start()));
        }
        "causality" => {
            previous_values(p, root);
            annotate_main_chart(p, "@InOrder");
        }
        "write-conflict" | "in-order" => annotate_main_chart(p, "@InOrder"),
        "clock" => annotate_main_chart(p, "@ClocksUseSD"),
        "initial-state" => {
            let start =
                enclosing(root, range, Kind::State).filter(|state| !state.has("initial"))?.tokens().next()?.start;
            p.add(format!("Make `{}` the initial state", p.written()), [Edit::insert(start, "initial ")]);
        }
        "unknown-state" => _ = create_state(p, root),
        "unreachable-state" => {
            let state = enclosing(root, range, Kind::State)?.range();
            let edit = own_lines(text, state).map_or_else(|| remove(text, state), Edit::delete);
            p.add(format!("Remove the state `{}`", p.written()), [edit]);
        }
        "not-callable" => p.add("Call it", [Edit::insert(range.end(), "()")]),
        "count-or-subtraction" => {
            let trigger = enclosing(root, range, Kind::Trigger)?.range();
            p.add("Make it a subtraction", [Edit::insert(range.start(), "("), Edit::insert(trigger.end(), ")")]);
        }
        "param" | "annotation" | "latest" | "queued" => {
            let annotation = enclosing(root, range, Kind::Annotation)?;
            if p.written().eq_ignore_ascii_case("Range") && p.diagnostic.severity == Severity::Warning {
                p.add("Add `@Param`", [Edit::insert(annotation.range().start(), "@Param ")]);
            }
            p.add(format!("Remove `@{}`", &text[name_of(annotation)?.range()]), [remove(text, annotation.range())]);
        }
        "combine" => p.add("Remove `combine`", [remove(text, enclosing(root, range, Kind::Combiner)?.range())]),
        "syntax" if p.written() == "{" => _ = close_brace(p, root),
        "syntax" => _ = super::placement::propose(p, root),
        _ => {}
    }
    Some(())
}

/// `pre(x)` in place of a read in the cycle, or a delay on its signal.
fn previous_values(p: &mut Proposals, root: Node) {
    let mut reads: Vec<(TextRange, Node)> = Vec::new();
    for step in p.ranges() {
        let Some(holder) = nodes_around(root, step).into_iter().rfind(|node| node.kind() != Kind::Name) else {
            continue;
        };
        let is_written = |node: Node, parent: Node| {
            matches!(parent.kind(), Kind::Assignment | Kind::Call | Kind::Evaluation)
                && node.range().start() == parent.range().start()
        };
        let read = descendants(holder).filter_map(|(node, parent)| match (node.kind(), parent.kind()) {
            (Kind::Place, Kind::Operation) => parent.has("val").then_some((parent.range(), node)),
            (Kind::Place, _) => (!is_written(node, parent)).then_some((node.range(), node)),
            _ => None,
        });
        let is_in_cycle = |(_, place): &(TextRange, Node)| {
            name_of(*place).is_some_and(|name| p.diagnostic.message.contains(&format!("`{}", &p.text()[name.range()])))
        };
        let new: Vec<_> =
            read.filter(is_in_cycle).filter(|(range, _)| reads.iter().all(|(old, _)| old != range)).collect();
        reads.extend(new);
    }
    reads.truncate(MOST_READS);
    for (range, _) in &reads {
        let (written, line) = (&p.text()[*range], p.document.lines().line_col(range.start()).line + 1);
        p.add(format!("Read `pre({written})` in line {line}"), [Edit::replace(*range, format!("pre({written})"))]);
    }
    reads.iter().for_each(|(_, place)| _ = delay_signal(p, *place));
}

fn delay_signal(p: &mut Proposals, place: Node) -> Option<()> {
    let name = name_of(place)?.range();
    let defined = definitions(p.workspace, p.path, name.start()).pop()?;
    let document = p.workspace.document(&defined.path)?;
    let declaration = sctx::Declaration::cast(enclosing(document.tree()?.root(), defined.range, Kind::Declaration)?)?;
    let head = declaration.head().filter(|head| head.modifiers().signal)?;
    let (text, variables) = (document.text(), declaration.variables().collect::<Vec<_>>());
    let own = variables.iter().position(|variable| variable.range().contains_range(defined.range))?;
    let edits = if variables.len() == 1 {
        vec![Edit::insert(head.range().start(), "delayed ")]
    } else {
        // The others of its declaration stay as they are.
        let range = variables[own].range();
        let with_comma = match variables.get(own + 1) {
            Some(next) => TextRange::new(range.start(), next.range().start()),
            None => TextRange::new(variables[own - 1].range().end(), range.end()),
        };
        let alone = format!("delayed {} {}", &text[head.range()], &text[range]);
        vec![Edit::delete(with_comma), insert_after(text, declaration.range(), &alone, false)]
    };
    p.add_in(&defined.path, format!("Make `{}` a delayed signal", &p.text()[name]), edits);
    Some(())
}

/// On this file's first chart, and on that of each file which imports it; trying tells which is the main one.
fn annotate_main_chart(p: &mut Proposals, annotation: &str) {
    for path in [p.path.to_owned()].into_iter().chain(p.workspace.importers(p.path)).take(MOST_READS) {
        let Some(document) = p.workspace.document(&path) else { continue };
        let Some(chart) = document.tree().and_then(|tree| tree.root().first::<sctx::Chart>()) else { continue };
        let (text, start) = (document.text(), chart.range().start());
        let separator = if crate::syntax::starts_line(text, start) {
            format!("\n{}", indentation(text, start))
        } else {
            " ".to_owned()
        };
        let name = chart.name().map(sctx::Name::text).unwrap_or_default();
        p.add_in(
            &path,
            format!("Add `{annotation}` to `{name}`"),
            [Edit::insert(start, format!("{annotation}{separator}"))],
        );
    }
}

/// Behind the transition's source, or inside the state that the path leads into.
fn create_state(p: &mut Proposals, root: Node) -> Option<()> {
    let (text, range) = (p.text(), p.diagnostic.range);
    let (title, state) = (format!("Create the state `{}`", p.written()), format!("state {}", p.written()));
    let path =
        *nodes_around(root, range).iter().rfind(|node| matches!(node.kind(), Kind::Transition | Kind::InState))?;
    let Some(outer) = path.all::<sctx::Name>().take_while(|name| name.range() != range).last() else {
        let source = enclosing(root, range, Kind::State)?.range();
        let is_apart = text[source].contains('\n');
        p.add(title, [insert_after(text, source, &state, is_apart)]);
        return Some(());
    };
    let defined = definitions(p.workspace, p.path, outer.range().start()).pop().filter(|place| place.path == p.path)?;
    let owner =
        *nodes_around(root, defined.range).iter().rfind(|node| matches!(node.kind(), Kind::State | Kind::Region))?;
    let edit = match owner.first::<sctx::Body>() {
        Some(body) => match body.states().last() {
            Some(last) => insert_after(text, last.range(), &state, false),
            None => insert_after(text, body.node().children().last()?.range(), &format!("initial {state}"), false),
        },
        None => {
            let head = owner.children().take_while(|child| child.kind() != Kind::Transition).last()?;
            Edit::insert(head.range().end(), format!(" {{ initial {state} }}"))
        }
    };
    p.add(title, [edit]);
    Some(())
}

fn close_brace(p: &mut Proposals, root: Node) -> Option<()> {
    let (text, open) = (p.text(), p.diagnostic.range);
    let last = nodes_around(root, open).last()?.range().end();
    let edit = match text[TextRange::new(open.start(), last)].contains('\n') || line_end(text, last) == open.end() {
        true => Edit::insert(line_end(text, last), format!("\n{}}}", indentation(text, open.start()))),
        false => Edit::insert(last, " }"),
    };
    p.add("Add the missing `}`", [edit]);
    Some(())
}
