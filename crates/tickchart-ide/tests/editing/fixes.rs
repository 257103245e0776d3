//! The snapshots show each fix as the lines that it removes and adds.

use std::fs;
use std::path::Path;

use tickchart_ide::{Fix, TextRange, TextSize, Workspace, apply, diagnostics, fixes};

use crate::project;

fn all_fixes(workspace: &Workspace, path: &str) -> Vec<Fix> {
    let mut ranges: Vec<_> = diagnostics(workspace, path).iter().map(|it| it.range).collect();
    ranges.dedup();
    let own =
        |range: TextRange| fixes(workspace, path, range).into_iter().filter(move |it| it.diagnostic.range == range);
    ranges.into_iter().flat_map(own).collect()
}

fn shown(workspace: &Workspace, fix: &Fix) -> String {
    let mut text = format!("{}: {}\n", fix.diagnostic.code, fix.title);
    for (path, edits) in &fix.change {
        let old = workspace.document(path).unwrap().text().to_owned();
        let new = apply(&old, edits);
        let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
        let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
        text.extend(old[start..old.len() - end].iter().map(|line| format!("  -{line}\n")));
        text.extend(new[start..new.len() - end].iter().map(|line| format!("  +{line}\n")));
    }
    text
}

/// Each case starts with `==== file name`, and taking the preferred fix again and again must leave no error.
#[test]
fn mistakes_are_cured() {
    let mut snapshot = String::new();
    for case in include_str!("mistakes.txt").split("==== ").skip(1) {
        let (path, text) = case.split_once('\n').unwrap();
        let (mut workspace, _) = project(&[(path, text), ("lib/parts.sctx", "scchart Blow { initial state Swing }")]);
        snapshot += &format!("==== {path}\n");
        while let found = all_fixes(&workspace, path)
            && let Some(first) = found.first()
        {
            snapshot
                .extend(found.iter().filter(|it| it.diagnostic == first.diagnostic).map(|it| shown(&workspace, it)));
            assert!(snapshot.len() < 100_000);
            workspace = workspace.after(&first.change);
        }
        assert_eq!(diagnostics(&workspace, path), [], "{}", workspace.document(path).unwrap().text());
    }
    insta::assert_snapshot!(snapshot);
}

/// The compiler's own collection of mistakes, in all formats.
#[test]
fn every_suggested_name_is_a_fix() {
    let (tests, mut lacking, mut suggestions) = (Path::new("../tickchart-compiler/tests"), Vec::new(), 0);
    for (folder, extension) in [("sccharts", "sctx"), ("scxml_front_end", "scxml"), ("small_formats", "")] {
        let mut files: Vec<_> =
            fs::read_dir(tests.join(folder).join("mistakes")).unwrap().map(|it| it.unwrap().path()).collect();
        files.sort();
        for file in files {
            let stem = file.file_stem().unwrap().to_str().unwrap();
            let path = format!("a.{}", if extension.is_empty() { stem } else { extension });
            for case in fs::read_to_string(&file).unwrap().split("==== ").skip(1) {
                let (workspace, _) = project(&[(&path, case.split_once('\n').unwrap().1)]);
                let found = all_fixes(&workspace, &path);
                for diagnostic in diagnostics(&workspace, &path) {
                    if diagnostic.help.iter().any(|help| help.contains("did you mean")) {
                        suggestions += 1;
                        lacking
                            .extend(found.iter().all(|fix| fix.diagnostic != diagnostic).then_some(diagnostic.message));
                    }
                }
            }
        }
    }
    assert!(suggestions > 20, "{suggestions}");
    assert_eq!(lacking, [""; 0]);
}

#[test]
fn only_the_diagnostics_at_the_cursor_are_fixed() {
    let (workspace, at) = project(&[("a.sctx", "scchart A { initial state B if one go to B‸ if two go to B }")]);
    assert_eq!(fixes(&workspace, "a.sctx", TextRange::empty(at)), []);
    assert_eq!(fixes(&workspace, "a.sctx", TextRange::empty(TextSize::new(32)))[0].title, "Declare `input bool one`");
}
