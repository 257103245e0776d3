//! Every chart at hand, also with its layout spoilt. `TICKCHART_CHARTS` names a further folder of charts.

use std::fs;
use std::path::PathBuf;

use fastrand::Rng;
use serde_json::Value as Json;
use tickchart_ide::{Document, Files};
use tickchart_syntax::Kind;

use crate::corpus::Disk;
use crate::formatted;

/// The keys under which a program quotes its source.
const QUOTES: [&str; 9] =
    ["actions", "bindings", "clauses", "declarations", "effects", "equations", "message", "text", "trigger"];

/// The path and the text of those without a syntax error.
fn charts() -> Vec<(String, String)> {
    let read = |path: PathBuf| {
        (path.to_string_lossy().into_owned(), tickchart_compiler::decode_text(&fs::read(&path).unwrap()).unwrap())
    };
    crate::corpus::charts().into_iter().map(read).filter(|(path, text)| is_readable(path, text)).collect()
}

fn is_readable(path: &str, text: &str) -> bool {
    Document::new(path, text).tree().unwrap().errors().is_empty()
}

/// The program, and the codes of the errors and warnings.
fn compiled(path: &str, text: &str) -> (Json, Vec<&'static str>) {
    let compilation = tickchart_compiler::compile(path, text.as_bytes(), &Disk.options(path), &mut Disk);
    let codes = compilation.diagnostics.iter().map(|diagnostic| diagnostic.code).collect();
    (serde_json::to_value(compilation.program).unwrap(), codes)
}

/// All must be equal but positions, and the white space in quotes of the source.
fn compare(old: &Json, new: &Json, is_quote: bool, trail: &str) {
    match (old, new) {
        (Json::Object(old), Json::Object(new)) if old.keys().eq(new.keys()) => {
            for (key, value) in old.iter().filter(|(key, _)| *key != "location") {
                compare(value, &new[key], is_quote || QUOTES.contains(&key.as_str()), &format!("{trail} {key}"));
            }
        }
        (Json::Array(old), Json::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).for_each(|(old, new)| compare(old, new, is_quote, trail));
        }
        (Json::String(old), Json::String(new)) if is_quote => {
            let [old, new] = [old, new].map(|quote| quote.replace(char::is_whitespace, ""));
            // A long quote is cut off after a number of bytes, white space among them.
            let is_start_of =
                |cut: &str, whole: &str| cut.split_once('…').is_some_and(|(start, _)| whole.starts_with(start));
            assert!(old == new || is_start_of(&old, &new) || is_start_of(&new, &old), "{trail}: {old} became {new}");
        }
        _ => assert_eq!(old, new, "{trail}"),
    }
}

#[test]
fn every_chart_keeps_its_comments_and_its_program() {
    let (charts, mut programs) = (charts(), 0);
    for (path, text) in &charts {
        // Our own charts are formatted already.
        let text = text.replace("\n  ", "\n");
        let [old, new] = [&text, &formatted(path, &text)].map(|text| compiled(path, text));
        assert_eq!(old.1, new.1, "{path}");
        compare(&old.0, &new.0, false, path);
        programs += usize::from(!old.0.is_null());
    }
    println!("{} charts, of which {programs} compile", charts.len());
    assert!(programs > charts.len() * 3 / 4);
}

/// The text with `filler` in front of tokens, in place of the white space that was there.
fn refilled(path: &str, text: &str, mut filler: impl FnMut(&str) -> String) -> String {
    let (document, mut spoilt, mut space) = (Document::new(path, text), String::new(), "");
    for token in document.tree().unwrap().root().all_tokens() {
        if token.kind == Kind::Whitespace {
            space = token.text;
        } else {
            spoilt += &(filler(std::mem::take(&mut space)) + token.text);
        }
    }
    spoilt
}

#[test]
fn other_spaces_and_indents_give_the_same_result() {
    let mut rng = Rng::with_seed(22);
    // JSON and the lines of a block comment keep their own margins.
    let is_plain = |text: &str| !text.contains("/*") && !text.contains("{\"") && !text.contains("{\n\"");
    for (path, text) in charts().into_iter().filter(|(_, text)| is_plain(text)) {
        let spoilt = refilled(&path, &text, |space| {
            let mut blanks = || rng.choice([" ", "\t", "    ", " \t "]).unwrap();
            let breaks = space.matches('\n').count();
            let lines = "\n".repeat(if breaks > 1 { breaks + 2 } else { breaks });
            if space.is_empty() { String::new() } else { [blanks(), &lines, blanks()].concat() }
        });
        assert_eq!(formatted(&path, &spoilt), formatted(&path, &text), "{path}");
    }
}

const FILLERS: [&str; 11] = [
    " /* a */ ",
    " // b\n",
    "\n",
    " ",
    "\n\n\n",
    "\n// c\n",
    " /** d */ ",
    "\n\n   /* e\n\n      f */\n\n",
    " /* g\n * h */ ",
    " //* i\n  // j\n\n// k\n /* l */",
    "\n/**\n* m\n*/ ",
];

#[test]
fn comments_and_line_breaks_may_stand_in_any_gap() {
    let (mut rng, mut tried, mut readable) = (Rng::with_seed(22), 0, 0);
    for (path, text) in charts() {
        let everywhere = [0, 1, 2].map(|index| refilled(&path, &text, |space| format!("{space}{}", FILLERS[index])));
        let is_usable = |filler: &&str| path.ends_with(".sctx") || !filler.contains("/*");
        let fillers: Vec<&str> = FILLERS.into_iter().filter(is_usable).collect();
        let scattered = [2, 5, 10, 30].map(|rarity| {
            refilled(&path, &text, |space| match rng.u8(..rarity) {
                0 => (*rng.choice(&fillers).unwrap()).to_owned(),
                _ => space.to_owned(),
            })
        });
        for spoilt in everywhere.into_iter().chain(scattered) {
            tried += 1;
            if is_readable(&path, &spoilt) {
                formatted(&path, &spoilt);
                readable += 1;
            }
        }
    }
    println!("{readable} of {tried} spoilt charts have no syntax error");
    assert!(readable > tried / 2);
}
