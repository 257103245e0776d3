//! Putting things between braces and taking them out, in the layout that the text has.

use tickchart_syntax::{Kind, Node, TextRange, TextSize, View, sctx};

use super::draft::{Draft, KEPT_BREAK, MADE, Mark};
use super::spots::{Found, anchor};
use super::{Result, SpotKind};
use crate::lines::{INDENT, ends_line, indented, insert_after, own_lines, remove};
use crate::syntax::{descendants, escaped, indentation, line_end, shape, starts_line};
use crate::{Edit, definitions};

/// All that is written in a chart, a state or a region.
pub fn contents(holder: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    holder.first::<sctx::Body>().into_iter().flat_map(|body| body.node().children())
}

pub fn states_of(holder: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    contents(holder).filter(|node| node.kind() == Kind::State)
}

/// A new name, as it must be written.
pub fn spelt(name: &str) -> Result<String> {
    let name = name.trim().trim_start_matches('^');
    let is_valid = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
    let rule = "a name has ASCII letters, digits and `_`, and starts with no digit";
    if is_valid { Ok(escaped(name)) } else { Err(rule.to_owned()) }
}

/// One level of this file's indentation.
pub fn level(found: &Found) -> &str {
    let nodes = found.document.tree().into_iter().flat_map(|tree| descendants(tree.root()));
    let mut items = nodes.filter(|(_, parent)| parent.kind() == Kind::Body).map(|(node, _)| node.range().start());
    let first = items.find(|start| starts_line(found.text(), *start)).map(|start| indentation(found.text(), start));
    first.filter(|level| !level.is_empty()).unwrap_or(INDENT)
}

/// What a parent stands for: itself, or the chart that it refers to.
pub fn inside(draft: &mut Draft, parent: Mark) -> Result<Mark> {
    let found = draft.get(parent)?;
    let Some(name) = found.node()?.first::<sctx::Reference>().and_then(sctx::Reference::name) else {
        return Ok(parent);
    };
    let place = definitions(&draft.workspace, &found.path, name.range().start()).pop();
    let place = place.ok_or_else(|| format!("there is no chart named `{}`", name.text()))?;
    let document = draft.workspace.document(&place.path).ok_or("its chart cannot be read")?;
    Ok(draft.mark(&Found { path: place.path, document, kind: SpotKind::State, at: place.range.start() }))
}

/// Where the states of a parent go: in its first region, if it has regions.
pub fn home_of_states(draft: &mut Draft, parent: Mark) -> Result<Mark> {
    let found = inside(draft, parent).and_then(|parent| draft.get(parent))?;
    let holder = found.node()?;
    let regions: Vec<Node> = contents(holder).filter(|node| node.kind() == Kind::Region).collect();
    let is_plain = |region: &Node| !region.has("dataflow") && region.first::<sctx::Reference>().is_none();
    match regions.iter().copied().find(is_plain) {
        _ if holder.has("dataflow") => Err("a dataflow region holds equations, not states".to_owned()),
        Some(region) => {
            let region = draft.mark(&found.with(region));
            home_of_states(draft, region)
        }
        None if regions.is_empty() => Ok(draft.mark(&found.with(holder))),
        None => Err("states and regions cannot stand side by side; add a region first".to_owned()),
    }
}

/// Gives a holder braces, and if it has its line to itself, a line for each thing between them.
pub fn open_up(draft: &mut Draft, holder: Mark) -> Result {
    let found = draft.get(holder)?;
    let (text, node) = (found.text(), found.node()?);
    let (outer, is_alone) = (indentation(text, found.at), starts_line(text, node.range().start()));
    let Some(body) = node.first::<sctx::Body>().map(View::node) else {
        let braces = if is_alone { format!(" {{\n{outer}}}") } else { " { }".to_owned() };
        draft.edit(&found.path, [Edit::insert(head_end(node), braces)]);
        return Ok(());
    };
    if is_alone && body.has("}") && !text[body.range()].contains('\n') {
        let gap_before = |at: TextSize| TextRange::new(TextSize::of(text[..at.into()].trim_end()), at);
        let starts = body.children().map(|child| (child.range().start(), level(&found)));
        let breaks = starts.chain([(body.range().end() - TextSize::new(1), "")]);
        draft.edit(&found.path, breaks.map(|(at, level)| Edit::replace(gap_before(at), format!("\n{outer}{level}"))));
    }
    Ok(())
}

/// The end of all that stands in front of a holder's braces and transitions.
pub fn head_end(holder: Node) -> TextSize {
    let head = holder.children().take_while(|child| !matches!(child.kind(), Kind::Body | Kind::Transition));
    head.last().map_or(holder.range().start(), |last| last.range().end())
}

/// Puts something first into a holder that has been opened up.
pub fn prepend(found: &Found, item: &str) -> Result<Edit> {
    let (text, holder) = (found.text(), found.node()?);
    let open = holder.first::<sctx::Body>().and_then(|body| body.node().tokens().next()).ok_or("this has no inside")?;
    let (end, first) = (open.range().end(), contents(holder).next());
    if !ends_line(text, end) {
        return Ok(Edit::insert(end, format!(" {item}{}", if item.contains("//") { "\n" } else { "" })));
    }
    let margin = first.map_or(format!("{}{}", indentation(text, open.start), level(found)), |first| {
        indentation(text, first.range().start()).to_owned()
    });
    let is_apart = first.is_some_and(|first| matches!(first.kind(), Kind::State | Kind::Region))
        && !text[line_end(text, end).into()..].starts_with("\n\n");
    Ok(Edit::insert(line_end(text, end), format!("\n{}{}", indented(item, &margin), if is_apart { "\n" } else { "" })))
}

/// Puts a state or a region last into a holder that has been opened up, as far from the others as they are.
pub fn append(found: &Found, item: &str) -> Result<Edit> {
    let (text, holder) = (found.text(), found.node()?);
    let all: Vec<Node> = contents(holder).collect();
    let is_apart = match all[..] {
        [] => return prepend(found, item),
        [.., a, b] if a.kind() == b.kind() && super::spots::is_holder(b) => {
            text[TextRange::new(a.range().end(), b.range().start())].lines().skip(1).any(|line| line.is_empty())
        }
        _ => shape(holder).is_none(),
    };
    Ok(insert_after(text, all[all.len() - 1].range(), item, is_apart))
}

/// The text of a node with its comments, without its margin. With `is_made`, it has [`MADE`] at its anchor.
pub fn lifted(text: &str, node: Node, is_made: bool) -> String {
    let range = own_lines(text, node.range()).unwrap_or(node.range());
    let breaks = node.all_tokens().filter(|token| matches!(token.kind, Kind::String | Kind::Host)).map(|token| {
        let range = token.range() - range.start();
        Edit::replace(range, token.text.replace('\n', KEPT_BREAK.encode_utf8(&mut [0; 4])))
    });
    let made = is_made.then(|| Edit::insert(anchor(node) - range.start(), MADE));
    let (whole, margin) =
        (crate::apply(&text[range], &breaks.chain(made).collect::<Vec<_>>()), indentation(text, range.start()));
    whole.lines().map(|line| line.strip_prefix(margin).unwrap_or(line.trim_start())).collect::<Vec<_>>().join("\n")
}

/// Removes a node with its comments, and an empty line that would be left over.
pub fn take_out(text: &str, node: Node) -> Edit {
    let Some(lines) = own_lines(text, node.range()) else { return remove(text, node.range()) };
    let (before, after) = (&text[..lines.start().into()], &text[lines.end().into()..]);
    let (is_first, is_last) =
        (before.trim_end().ends_with('{'), after.trim_start_matches([' ', '\t']).starts_with('}'));
    Edit::delete(match (before.ends_with("\n\n"), after.starts_with('\n')) {
        (true, _) if is_last || after.starts_with('\n') => {
            TextRange::new(lines.start() - TextSize::new(1), lines.end())
        }
        (false, true) if is_first => TextRange::new(lines.start(), lines.end() + TextSize::new(1)),
        _ => lines,
    })
}

/// Drops the braces of a state that have nothing between them, and a region that has nothing.
pub fn close_if_empty(draft: &mut Draft, holder: Mark) -> Result {
    let found = draft.get(holder)?;
    let (text, node) = (found.text(), found.node()?);
    let Some(body) = node.first::<sctx::Body>().map(View::range) else { return Ok(()) };
    if !text[body].trim_matches(['{', '}', ':']).trim().is_empty() || node.first::<sctx::Bases>().is_some() {
        return Ok(());
    } else if node.kind() == Kind::Region && !node.has("override") {
        let outer = draft.mark(&found.with(found.holder()?));
        draft.edit(&found.path, [take_out(text, node)]);
        return close_if_empty(draft, outer);
    } else if node.kind() == Kind::State {
        let head = TextSize::of(text[..body.start().into()].trim_end());
        let start = if head == head_end(node) { head } else { body.start() };
        draft.edit(&found.path, [Edit::delete(TextRange::new(start, body.end()))]);
        let found = draft.get(holder)?;
        draft.edit(&found.path, shape(found.node()?).map(|clause| remove(found.text(), clause.range())));
    }
    Ok(())
}
