//! Each file in `mistakes/` has cases that start with `==== error code: title`, or `warning`. The snapshots show what
//! a user sees.

use crate::{compiled, rendered};

const FORMATS: [(&str, &str, &str); 3] = [
    ("scmx", include_str!("mistakes/scmx.txt"), include_str!("../../../../examples/diver.scmx")),
    ("fsm", include_str!("mistakes/fsm.txt"), include_str!("../../../../examples/stair_light.fsm")),
    ("behavior", include_str!("mistakes/behavior.txt"), include_str!("../../../../examples/miner.behavior")),
];

fn check((extension, cases, _): (&str, &str, &str)) {
    let mut snapshot = String::new();
    for case in cases.split("==== ").skip(1) {
        let (heading, text) = case.split_once('\n').unwrap();
        let (severity, code) = heading.split_once(':').unwrap().0.split_once(' ').unwrap();
        let compilation = compiled(extension, text);
        let shown = rendered(&compilation);
        assert!(shown.contains(&format!(": {severity}[{code}]: ")), "{heading}: no such diagnostic in\n{shown}");
        assert_eq!(compilation.program.is_none(), severity == "error", "{heading}:\n{shown}");
        snapshot += &format!("==== {heading}\n{shown}\n");
    }
    insta::assert_snapshot!(extension, snapshot);
}

#[test]
fn statechart_xml() {
    check(FORMATS[0]);
}

#[test]
fn fsm() {
    check(FORMATS[1]);
}

#[test]
fn behavior() {
    check(FORMATS[2]);
}

/// Cutting a piece out of an example, or all after it, still gives a program or an error with a place.
#[test]
fn damaged_charts_never_defeat_the_compiler() {
    for (extension, _, example) in FORMATS {
        let words: Vec<&str> = example.split_inclusive([' ', '\n', '"']).collect();
        let mut refused = 0;
        for cut in (0..words.len()).filter(|cut| !words[*cut].trim().is_empty()) {
            for text in [words[..cut].concat(), words[..cut].concat() + &words[cut + 1..].concat()] {
                let compilation = compiled(extension, &text);
                let shown = rendered(&compilation);
                assert!(!shown.contains("[internal]") && !shown.contains("cannot be run"), "{text}\n{shown}");
                assert_eq!(compilation.program.is_none(), shown.contains(": error["), "{text}\n{shown}");
                refused += usize::from(compilation.program.is_none());
            }
        }
        assert!(refused > 50, "{extension}");
    }
}

#[test]
fn the_way_a_file_was_saved_makes_no_difference() {
    for (extension, _, example) in FORMATS {
        let routines = |bytes: &[u8]| {
            let (name, options) = (format!("chart.{}", extension.to_uppercase()), Default::default());
            tickchart_compiler::compile(&name, bytes, &options, &mut tickchart_compiler::NoImports)
                .program
                .unwrap()
                .routines
        };
        let utf16 = format!("\u{feff}{example}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let texts =
            [example.replace('\n', "\r\n"), example.replace('\n', "\r"), format!("\u{feff}\n{}", example.trim())];
        for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
            assert_eq!(routines(&bytes), routines(example.as_bytes()), "{extension}");
        }
    }
}
