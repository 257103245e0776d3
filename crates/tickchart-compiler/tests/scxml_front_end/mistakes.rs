//! Each file in `mistakes/` has cases that start with `==== code: title`. The snapshots show what a user sees.

use crate::{compiled, rendered};

const TOPICS: [(&str, &str); 4] = [
    ("structure", include_str!("mistakes/structure.txt")),
    ("expressions", include_str!("mistakes/expressions.txt")),
    ("unsupported", include_str!("mistakes/unsupported.txt")),
    ("warnings", include_str!("mistakes/warnings.txt")),
];

/// A case may leave the root element out.
fn cases(topic: &str) -> impl Iterator<Item = (&str, String)> {
    topic.split("==== ").skip(1).filter_map(|case| case.split_once('\n')).map(|(heading, text)| {
        (heading, if text.contains("<scxml") { text.to_owned() } else { format!("<scxml>\n{text}</scxml>\n") })
    })
}

#[test]
fn each_mistake_is_explained() {
    for (topic, text) in TOPICS {
        let mut snapshot = String::new();
        for (heading, text) in cases(text) {
            let compilation = compiled(&text);
            let shown = rendered(&compilation);
            let is_meant = |code| heading.starts_with(&format!("{code}:"));
            assert!(compilation.diagnostics.first().is_some_and(|it| is_meant(it.code)), "{heading}:\n{shown}");
            assert_eq!(compilation.program.is_some(), topic == "warnings", "{heading}:\n{shown}");
            snapshot += &format!("==== {heading}\n{shown}\n");
        }
        insta::assert_snapshot!(topic, snapshot);
    }
}

/// Cutting out a word, an attribute or a line, or giving an attribute the value of another.
#[test]
fn damaged_charts_never_defeat_the_compiler() {
    let example = include_str!("../../../../examples/light_bulb.scxml").to_owned();
    let texts = TOPICS.iter().flat_map(|(_, topic)| cases(topic)).map(|(_, text)| text);
    let (mut tried, mut accepted) = (0, 0);
    for text in texts.chain([example]) {
        let mut damaged = Vec::new();
        for separator in [' ', '\n'] {
            let parts: Vec<&str> = text.split_inclusive(separator).collect();
            let cuts = (0..parts.len()).filter(|cut| !parts[*cut].trim().is_empty());
            damaged.extend(cuts.map(|cut| parts[..cut].concat() + &parts[cut + 1..].concat()));
        }
        let parts: Vec<&str> = text.split('"').collect();
        for (value, offset) in (1..parts.len()).step_by(2).flat_map(|value| [(value, 2), (value, 4), (value, 6)]) {
            let mut changed = parts.clone();
            changed[value] = parts[(value + offset) % (parts.len() - 1)];
            damaged.push(changed.join("\""));
        }
        for text in damaged {
            let compilation = compiled(&text);
            let shown = rendered(&compilation);
            assert!(!shown.contains("[internal]") && !shown.contains("cannot be run"), "{text}\n{shown}");
            assert_eq!(compilation.program.is_none(), shown.contains(": error["), "{text}\n{shown}");
            (tried, accepted) = (tried + 1, accepted + usize::from(compilation.program.is_some()));
        }
    }
    assert!(tried > 1000 && accepted > 100, "{accepted} of {tried}");
}
