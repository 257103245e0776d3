//! Symbols and definitions of the formats that have no syntax tree, from the compiled chart's outline.

use line_index::{WideEncoding, WideLineCol};
use tickchart_compiler::analysis::DefinitionKind;
use tickchart_program::{Location, Outline, StateId};
use tickchart_syntax::{TextRange, TextSize};

use crate::symbols::DEPTH;
use crate::syntax::{is_name_part, run_at};
use crate::{Document, Place, Symbol, Workspace};

/// The bytes that a location in this document covers.
pub fn range_at(document: &Document, location: Location) -> Option<TextRange> {
    let offset = |line: u32, column: u32| {
        let position = WideLineCol { line: line.checked_sub(1)?, col: column.checked_sub(1)? };
        let lines = document.lines();
        Some(document.clamp(lines.offset(lines.to_utf8(WideEncoding::Utf32, position)?)?))
    };
    let start = offset(location.line, location.column)?;
    Some(TextRange::new(start, offset(location.end_line, location.end_column)?.max(start)))
}

pub fn symbols(workspace: &Workspace, path: &str, document: &Document) -> Vec<Symbol> {
    let compilation = workspace.compilation(path);
    let Some(outline) = compilation.as_ref().and_then(|it| Some(&it.program.as_ref()?.outline)) else {
        return Vec::new();
    };
    let variables = outline.variables.iter().map(|it| (&it.name, DefinitionKind::Variable, it.location));
    let signals = outline.signals.iter().map(|it| (&it.name, DefinitionKind::Signal, it.location));
    let values = signals.chain(variables).filter_map(|(name, kind, location)| symbol(document, name, kind, location));
    // What the compiler adds, such as `deltaT`, is not in the text.
    let mut found: Vec<Symbol> = values.filter(|it| document.text()[it.range].contains(&it.name)).collect();
    found.extend(states_in(outline, StateId::ROOT, document, 0));
    found.sort_by_key(|symbol| symbol.range.start());
    found.dedup_by(|a, b| (&a.name, a.range) == (&b.name, b.range));
    found
}

fn symbol(document: &Document, name: &str, kind: DefinitionKind, location: Location) -> Option<Symbol> {
    let range = range_at(document, location).filter(|_| !name.trim().is_empty())?;
    Some(Symbol { name: name.to_owned(), detail: String::new(), kind, range, name_range: range, children: Vec::new() })
}

fn states_in(outline: &Outline, parent: StateId, document: &Document, depth: usize) -> Vec<Symbol> {
    let regions = outline.states[parent.index()].regions.iter().filter(|_| depth < DEPTH);
    let mut found = Vec::new();
    for id in regions.flat_map(|region| &outline.regions[region.index()].states) {
        let (state, children) = (&outline.states[id.index()], states_in(outline, *id, document, depth + 1));
        match symbol(document, &state.name, DefinitionKind::State, state.location).filter(|_| !state.is_nameless) {
            Some(own) => {
                let range = children.iter().fold(own.range, |range, child| range.cover(child.range));
                found.push(Symbol { range, children, ..own });
            }
            None => found.extend(children),
        }
    }
    found
}

/// A transition's target is known exactly. Any other name goes by its spelling.
pub fn definitions(workspace: &Workspace, path: &str, document: &Document, at: TextSize) -> Vec<Place> {
    let compilation = workspace.compilation(path);
    let Some(outline) = compilation.as_ref().and_then(|it| Some(&it.program.as_ref()?.outline)) else {
        return Vec::new();
    };
    let text = document.text();
    let dotted = run_at(text, at, |character| is_name_part(character) || matches!(character, '.' | '-' | ':'));
    let named = |word: &str| -> Vec<Location> {
        let here = outline.transitions.iter().filter(|it| {
            range_at(document, it.location).is_some_and(|range| range.contains_inclusive(at))
                && outline.states[it.target.index()].name == word
        });
        let targets: Vec<Location> = here.map(|it| outline.states[it.target.index()].location).collect();
        let states = outline.states.iter().filter(|it| !it.is_nameless).map(|it| (&it.name, it.location));
        let variables = outline.variables.iter().map(|it| (&it.name, it.location));
        let all = states.chain(variables).chain(outline.signals.iter().map(|it| (&it.name, it.location)));
        if targets.is_empty() { all.filter(|(name, _)| *name == word).map(|(_, at)| at).collect() } else { targets }
    };
    let mut found = [dotted, run_at(text, at, is_name_part)].into_iter().map(|word| named(&text[word]));
    let mut locations = found.find(|locations| !locations.is_empty()).unwrap_or_default();
    locations.dedup();
    let ranges = locations.into_iter().filter_map(|location| range_at(document, location));
    ranges.map(|range| Place { path: path.to_owned(), range }).collect()
}
