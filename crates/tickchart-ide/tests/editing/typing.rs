//! Each example is typed character by character, with all that an editor asks on the way.

use std::fs;

use tickchart_ide::*;

/// Asks everything, and checks that each answer lies in the text. It returns the labels of the proposals.
fn ask(workspace: &Workspace, path: &str, at: TextSize, is_thorough: bool) -> Vec<String> {
    let document = workspace.document(path).unwrap();
    let text = document.text();
    let proposals = completions(workspace, path, at);
    let mut ranges = vec![proposals.range];
    ranges.extend(hover(workspace, path, at).map(|it| it.range));
    if let Some(it) = signature(workspace, path, at) {
        assert!(it.parameters.iter().all(|range| !it.label[*range].is_empty()));
    }
    if is_thorough {
        ranges.extend(diagnostics(workspace, path).iter().map(|it| it.range));
        ranges.extend(references(workspace, path, at, true).iter().map(|it| it.range));
        ranges.extend(symbols(workspace, path).iter().map(|it| it.range));
        ranges.extend(folds(workspace, path).iter().map(|it| it.range));
        ranges.extend(colours(workspace, path).iter().map(|it| it.range));
        ranges.extend(hints(workspace, path).iter().map(|it| TextRange::empty(it.at)));
        let found = fixes(workspace, path, TextRange::empty(at));
        ranges.extend(found.iter().flat_map(|fix| &fix.change[path]).map(|edit| edit.range));
    }
    for range in ranges {
        assert!(text.get(std::ops::Range::<usize>::from(range)).is_some(), "{range:?} in\n{text}");
    }
    proposals.items.into_iter().map(|item| item.label).collect()
}

fn examples() -> Vec<(String, String)> {
    let paths = fs::read_dir("../../examples").unwrap().map(|entry| entry.unwrap().path());
    let charts = paths.filter(|path| Language::of(path.to_str().unwrap()).is_some());
    let mut all: Vec<_> = charts
        .map(|path| (path.file_name().unwrap().to_str().unwrap().to_owned(), fs::read_to_string(path).unwrap()))
        .collect();
    all.sort();
    assert!(all.len() > 10);
    all
}

fn type_out(half: usize) {
    let mut random = fastrand::Rng::with_seed(22 + half as u64);
    for (path, text) in examples().into_iter().skip(half).step_by(2) {
        let mut workspace = Workspace::new(MemoryFiles::default());
        for (start, character) in text.char_indices() {
            let typed = &text[..start + character.len_utf8()];
            workspace.set_text(&path, typed);
            // Editors ask at the start of a word and after a sign, and otherwise now and then.
            if matches!(character, '.' | '@' | '(' | '"') || random.u8(..4) == 0 {
                ask(&workspace, &path, TextSize::of(typed), random.u8(..40) == 0);
            }
        }
        assert_eq!(diagnostics(&workspace, &path), []);
    }
}

#[test]
fn the_even_examples_are_typed_from_the_start() {
    type_out(0);
}

#[test]
fn the_odd_examples_are_typed_from_the_start() {
    type_out(1);
}

/// A line is typed again up to a name that it uses, and that name must then be on offer.
#[test]
fn each_name_that_an_example_uses_is_proposed_in_its_place() {
    let (mut missing, mut tried) = (Vec::new(), 0);
    for (path, text) in examples() {
        let mut workspace = Workspace::new(MemoryFiles::default());
        workspace.set_text(&path, &text);
        for used in colours(&workspace, &path).into_iter().filter(|name| !name.is_definition) {
            let (start, name) = (usize::from(used.range.start()), text[used.range].trim_matches(['"', '^']));
            let line_end = start + text[start..].find('\n').unwrap();
            let rest = &text[start..line_end];
            // The editor has closed the brace or the quote, and what the line defines is still there.
            let closers = "}".repeat(rest.matches('}').count().saturating_sub(rest.matches('{').count()));
            let openers = "{".repeat(rest.matches('{').count().saturating_sub(rest.matches('}').count()));
            let quote = "\"".repeat(text[..start].rsplit('\n').next().unwrap().matches('"').count() % 2);
            workspace.set_text(&path, &format!("{}{quote} {closers}{openers}{}", &text[..start], &text[line_end..]));
            if !ask(&workspace, &path, used.range.start(), false).iter().any(|label| label == name) {
                missing.push(format!("{path}: {}‸{name}", text[..start].rsplit('\n').next().unwrap()));
            }
            tried += 1;
        }
    }
    assert!(tried > 500, "{tried}");
    assert_eq!(missing, [""; 0]);
}

#[test]
fn no_damage_and_no_offset_makes_a_question_fail() {
    let (mut random, all) = (fastrand::Rng::with_seed(7), examples());
    let pieces = [
        "\"", "`", "/*", "//", "{", "}", "(", ")", "^", ".", "@", "é", "🚪", "\r", "\n", " to ", "“", "\0", "\u{2028}",
    ];
    for _ in 0..400 {
        let (path, mut text) = all[random.usize(..all.len())].clone();
        let mut at = 0;
        for _ in 0..random.usize(1..4) {
            at = text.floor_char_boundary(random.usize(..=text.len()));
            let end = text.floor_char_boundary(at + random.usize(..12));
            text.replace_range(at..end, pieces[random.usize(..pieces.len())]);
        }
        let mut workspace = Workspace::new(MemoryFiles::default());
        workspace.set_text(&path, &text);
        ask(&workspace, &path, TextSize::new((at + random.usize(..4)) as u32), true);
        ask(&workspace, &path, TextSize::new(u32::MAX), false);
    }
}
