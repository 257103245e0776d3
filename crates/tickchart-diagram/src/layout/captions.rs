//! The text of states, regions and transitions.

use tickchart_program::{History, Outline, Region, State, Transition, TransitionKind};

use crate::text::{Block, MOST_LINES, TextStyle};

const NAME_COLUMNS: u32 = 36;
const LABEL_COLUMNS: u32 = 28;
const CODE_COLUMNS: u32 = 44;
/// Longer lists of declarations or actions end in a count.
const MOST_ITEMS: usize = 40;
/// Declarations stand in up to this many stacks, side by side.
const MOST_STACKS: usize = 4;

const ACTION_WORDS: [&str; 13] = [
    "immediate",
    "delayed",
    "weak",
    "strong",
    "entry",
    "during",
    "exit",
    "resume",
    "suspend",
    "period",
    "initial",
    "if",
    "do",
];
const DECLARATION_WORDS: [&str; 20] = [
    "input",
    "output",
    "const",
    "static",
    "global",
    "private",
    "protected",
    "public",
    "signal",
    "pure",
    "bool",
    "int",
    "float",
    "string",
    "clock",
    "vec2",
    "vec3",
    "entity",
    "ref",
    "host",
];

/// How long a line of code may be where there is `width` to fill anyway.
fn columns_in(width: f64) -> u32 {
    CODE_COLUMNS.max((width / 8.0) as u32)
}

/// `rank` is its place among the branches of a tree.
pub fn title(state: &State, rank: Option<i32>, width: f64) -> Block {
    if state.is_nameless {
        return Block::default();
    }
    let style = match state.parent {
        None => TextStyle::Title,
        Some(_) if state.is_connector => TextStyle::Connector,
        Some(_) => TextStyle::Name,
    };
    let name = state.label.as_ref().unwrap_or(&state.name);
    let mut block = Block::new(&rank.map_or(name.clone(), |rank| format!("{rank}. {name}")), style, NAME_COLUMNS);
    if let Some(chart) = &state.reference {
        let bindings =
            if state.bindings.is_empty() { String::new() } else { format!("({})", state.bindings.join(", ")) };
        block.push(&format!("is {chart}{bindings}"), TextStyle::Remark, columns_in(width), 1);
    }
    state.clauses.iter().for_each(|clause| block.push(clause, TextStyle::Remark, columns_in(width), 0));
    block
}

fn push_items(block: &mut Block, items: &[String], keywords: &[&str], columns: u32) {
    for item in items.iter().take(MOST_ITEMS) {
        let lead = item.split_whitespace().take_while(|word| keywords.contains(word)).count();
        if item.contains('\n') && item.ends_with('}') {
            push_lines(block, item, TextStyle::Code, columns, lead);
        } else {
            block.push(item, TextStyle::Code, columns, lead);
        }
    }
    if items.len() > MOST_ITEMS {
        block.push(&format!("and {} more", items.len() - MOST_ITEMS), TextStyle::Remark, columns, 0);
    }
}

/// Code keeps its lines, since in braces nothing else need part its statements.
fn push_lines(block: &mut Block, code: &str, style: TextStyle, columns: u32, lead: usize) {
    let lines: Vec<&str> = code.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with("//")).collect();
    let mut depth = 0_u32;
    for (number, line) in lines.iter().enumerate() {
        if number + 1 == MOST_LINES && lines.len() > MOST_LINES {
            return block.push_indented("…", style, columns, 0, depth);
        }
        depth = depth.saturating_sub(line.starts_with('}').into());
        let indent = depth + u32::from(number > 0 && style == TextStyle::Effect);
        block.push_indented(line, style, columns, if number == 0 { lead } else { 0 }, indent);
        depth += u32::from(line.ends_with('{'));
    }
}

/// Declarations and actions. They spread over `width`, which the state has anyway.
pub fn body(state: &State, with_declarations: bool, width: f64) -> Block {
    let columns = columns_in(width);
    let mut block = Block::default();
    if with_declarations {
        let stacked = |items: &[String]| {
            let mut block = Block::default();
            push_items(&mut block, items, &DECLARATION_WORDS, columns);
            block
        };
        let count = state.declarations.len();
        let spread = |stacks: usize| Block::beside(state.declarations.chunks(count.div_ceil(stacks)).map(stacked));
        let fitting = (2..=MOST_STACKS.min(count)).rev().map(spread).find(|block| block.size.width <= width);
        block = fitting.unwrap_or_else(|| stacked(&state.declarations));
    }
    push_items(&mut block, &state.actions, &ACTION_WORDS, columns);
    block
}

pub fn region_head(region: &Region, with_declarations: bool) -> Block {
    let name = region.label.as_deref().unwrap_or(if region.is_instance { "" } else { &region.name });
    let mut block = Block::new(name, TextStyle::Region, NAME_COLUMNS);
    if with_declarations {
        push_items(&mut block, &region.declarations, &DECLARATION_WORDS, CODE_COLUMNS);
    }
    block
}

pub fn dataflow_head(name: &str) -> Block {
    Block::new(name, TextStyle::Region, NAME_COLUMNS)
}

pub fn push_equations(block: &mut Block, equations: &[String]) {
    push_items(block, equations, &[], 2 * CODE_COLUMNS);
}

/// `priority: trigger / effects`, with the effects on lines of their own.
pub fn label(transition: &Transition, priority: Option<usize>) -> Block {
    let (mut block, trigger) = (Block::default(), transition.label.as_ref().unwrap_or(&transition.trigger));
    let has_effects = transition.label.is_none() && !transition.effects.is_empty();
    let effects = if has_effects { format!("/ {}", transition.effects) } else { String::new() };
    let mut parts =
        [(trigger, TextStyle::Trigger), (&effects, TextStyle::Effect)].into_iter().filter(|it| !it.0.is_empty());
    let mut push = |text: &str, style, lead| match style {
        TextStyle::Effect => push_lines(&mut block, text, style, LABEL_COLUMNS, lead),
        _ => block.push(text, style, LABEL_COLUMNS, lead),
    };
    if let Some(priority) = priority {
        match parts.next() {
            Some((text, style)) => push(&format!("{priority}: {text}"), style, 1),
            None => push(&priority.to_string(), TextStyle::Trigger, 1),
        }
    }
    parts.for_each(|(text, style)| push(text, style, 0));
    block
}

/// A transition without a target, in the form of its state's other actions.
pub fn action(transition: &Transition, priority: Option<usize>) -> Block {
    let trigger = if transition.trigger.is_empty() { "always" } else { &transition.trigger };
    let head = priority.map_or(trigger.to_owned(), |priority| format!("{priority}: {trigger}"));
    let lead = head.split_whitespace().take_while(|word| !word.starts_with('[')).count();
    let text = if transition.effects.is_empty() { head } else { format!("{head} / {}", transition.effects) };
    let mut block = Block::default();
    block.push(&text, TextStyle::Code, CODE_COLUMNS, lead);
    block
}

/// A transition that has no line, so that words must say what its marks would.
pub fn listing(outline: &Outline, transition: &Transition, priority: Option<usize>) -> Block {
    let verb = match transition.kind {
        TransitionKind::Go => "go to",
        TransitionKind::Abort => "abort to",
        TransitionKind::Join => "join to",
        TransitionKind::Fail => "fail to",
    };
    let history = match transition.history {
        History::None => "",
        History::Shallow => "shallow history",
        History::Deep => "history",
    };
    let words: [&str; 9] = [
        &priority.map_or(String::new(), |priority| format!("{priority}:")),
        if transition.is_immediate { "immediate" } else { "" },
        transition.label.as_ref().unwrap_or(&transition.trigger),
        if transition.effects.is_empty() { "" } else { "/" },
        &transition.effects,
        verb,
        &outline.states[transition.target.index()].name,
        if transition.is_deferred { "deferred" } else { "" },
        history,
    ];
    let mut block = Block::default();
    block.push(&words.join(" "), TextStyle::Trigger, CODE_COLUMNS, usize::from(priority.is_some()));
    block
}
