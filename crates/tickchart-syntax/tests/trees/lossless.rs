//! Any text has a tree that prints as that text. `TICKCHART_CHARTS` names a further folder of charts to try.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use tickchart_syntax::{Kind, Node, Tree, behavior, limits, sctx};

type Parse = fn(&str) -> Tree;

fn collect(folder: &Path, charts: &mut Vec<(PathBuf, Parse)>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        match path.extension().and_then(|extension| extension.to_str()) {
            _ if path.is_dir() => collect(&path, charts),
            Some("sctx") => charts.push((path, sctx::parse)),
            Some("behavior") => charts.push((path, behavior::parse)),
            _ => {}
        }
    }
}

fn charts() -> Vec<(String, Parse)> {
    let (root, mut charts) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), Vec::new());
    for folder in ["examples".into(), "crates".into()].into_iter().chain(std::env::var_os("TICKCHART_CHARTS")) {
        let before = charts.len();
        collect(&root.join(folder), &mut charts);
        assert!(charts.len() > before);
    }
    charts.sort_by(|a, b| a.0.cmp(&b.0));
    charts
        .into_iter()
        .map(|(path, parse)| (String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned(), parse))
        .collect()
}

fn has_error_node(node: Node) -> bool {
    node.kind() == Kind::Error || node.children().any(has_error_node)
}

#[track_caller]
fn check(text: &str, parse: Parse) -> Tree {
    let tree = parse(text);
    assert_eq!(tree.to_string(), text);
    assert_eq!(tree.cursor().text(), text);
    assert!(!tree.errors().is_empty() || !has_error_node(tree.root()), "text is left out without an error:\n{text}");
    for error in tree.errors() {
        let mut ranges = error.related.iter().map(|(range, _)| *range).chain([error.range]);
        assert!(ranges.all(|range| text.get(std::ops::Range::from(range)).is_some()), "{error:?} in\n{text}");
    }
    tree
}

#[test]
fn every_chart_prints_as_it_was_written() {
    for (text, parse) in charts() {
        let errors = check(&text, parse).errors().len();
        assert_eq!(check(&text.replace('\n', "\r\n"), parse).errors().len(), errors);
    }
}

fn mutilate(text: &mut String, rng: &mut Rng) {
    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "{", "}", "(", ")", "\"", "`", "/*", "*/", "//", "@", "#", "^", ";", "\n", "\r", "\\", "\0", "ü", "“", "🚪", "1e",
        " scchart ", " state ", " region ", " begin ", " end ", " behavior ", " if ", " signal ",
    ];
    let [start, other] = [(); 2].map(|()| text.floor_char_boundary(rng.usize(..=text.len())));
    let end = text.floor_char_boundary(start + rng.usize(..40));
    match rng.u8(..8) {
        0 => text.truncate(start),
        1 | 2 => text.replace_range(start..end, ""),
        3 => text.insert_str(other, &text.clone()[start..end]),
        4 => text[start..].find('}').into_iter().for_each(|at| _ = text.remove(start + at)),
        _ => text.insert_str(start, rng.choice(PIECES).unwrap()),
    }
}

#[test]
fn so_does_every_mutilation_of_one() {
    let (mut rng, mut broken, mut tried) = (Rng::with_seed(19), 0, 0);
    for (original, parse) in charts() {
        for _ in 0..24 {
            let mut text = original.clone();
            (0..rng.u8(1..5)).for_each(|_| mutilate(&mut text, &mut rng));
            broken += usize::from(!check(&text, parse).errors().is_empty());
            tried += 1;
        }
    }
    assert!(broken > tried / 2, "only {broken} of {tried} were broken");
}

#[test]
fn text_past_a_limit_is_kept() {
    let cases: [(String, Parse); 5] = [
        (format!("scchart C {{ entry do x = {} // end", "( ".repeat(2 * limits::BRACKETS)), sctx::parse),
        (format!("scchart C {{ entry do x = 1{} }}\n", " + 1".repeat(2 * limits::CHAIN)), sctx::parse),
        (format!("scchart C {{\n{}}}", "int\n;\n".repeat(2 * limits::ERRORS)), sctx::parse),
        (format!("behavior B begin sequence {}", "begin ".repeat(2 * limits::NESTING)), behavior::parse),
        (format!("behavior B begin sequence\n{}end", "set 1\n".repeat(2 * limits::ERRORS)), behavior::parse),
    ];
    let work = move || cases.iter().for_each(|(text, parse)| assert!(check(text, *parse).is_cut_short()));
    std::thread::Builder::new().stack_size(64 << 20).spawn(work).unwrap().join().unwrap();
}
