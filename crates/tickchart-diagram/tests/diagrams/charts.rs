//! The examples, and made-up charts of any size, for the tests and the benchmark.

use std::fmt::Write;
use std::path::Path;
use std::{fs, io};

use fastrand::Rng;

pub fn example_names(repository: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(repository.join("examples"))? {
        names.extend(entry?.file_name().into_string());
    }
    names.retain(|name| [".sctx", ".scxml", ".scmx", ".fsm", ".behavior"].iter().any(|end| name.ends_with(end)));
    names.sort();
    Ok(names)
}

pub fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

const HEAD: &str = "scchart Made {\n  input bool near, hurt\n  input float distanceToThePlayer\n  output int score\n";
const TRIGGERS: [&str; 4] = ["near", "!hurt", "near && distanceToThePlayer < 12.5 || hurt && !near", "after(2)"];

fn transition(rng: &mut Rng, target: &str) -> String {
    format!("if {} {} go to {target}\n", pick(rng, &TRIGGERS), pick(rng, &["", "", "do score += 1"]))
}

/// One region. Each state leads to the next, and to `extra` others that are at most `reach` away.
pub fn flat(rng: &mut Rng, states: usize, extra: usize, reach: usize) -> String {
    let mut text = format!("{HEAD}initial ");
    for index in 0..states {
        let _ = writeln!(text, "state S{index}");
        text += &transition(rng, &format!("S{}", (index + 1) % states));
        for _ in 0..extra {
            let target = (index + rng.usize(..2 * reach + 1)).saturating_sub(reach).min(states - 1);
            text += &transition(rng, &format!("S{target}"));
        }
    }
    text + "}\n"
}

/// Exactly `states` states, in regions of up to eight, with every kind of transition.
pub fn nested(rng: &mut Rng, states: usize) -> String {
    format!("{HEAD}{}}}\n", region(rng, states))
}

fn region(rng: &mut Rng, states: usize) -> String {
    let count = states.min(2 + rng.usize(..7));
    let (mut text, mut spare) = ("initial ".to_owned(), states - count);
    for index in 0..count {
        let inside = if index + 1 == count { spare } else { rng.usize(..2) * rng.usize(..spare / 2 + 1) };
        spare -= inside;
        let action = pick(rng, &["", "", "entry do score += 2", "during if near && hurt do score += 100"]);
        let _ = writeln!(text, "state S{index} {{ {action}");
        let second = rng.usize(..2) * rng.usize(..inside / 2 + 1);
        for share in [inside - second, second].into_iter().filter(|share| *share > 0) {
            let _ = writeln!(text, "region {{ {} }}", region(rng, share));
        }
        text += "}\n";
        let verb = pick(rng, &["go", "go", "abort"]);
        for _ in 0..rng.usize(..3) {
            let ending = pick(rng, &["", "", "", "", "history", "deferred"]);
            let _ = writeln!(text, "if {} {verb} to S{} {ending}", pick(rng, &TRIGGERS), rng.usize(..count));
        }
        text += &transition(rng, &format!("S{}", (index + 1) % count));
    }
    text
}
