//! The words of `.behavior`.

use super::{Phrase, label};

pub const FILE: &[Phrase] = &[
    ("behavior ${1:Name}\nbegin\n\tsequence\n\t\t$0\nend", "A script. The first in the file is the one that starts."),
    ("input", "A value that the game sets."),
    ("output", "A value that the game reads."),
];

pub const SECTIONS: &[Phrase] = &[
    ("variable", "The behavior's own variables. They start again each time that it is pushed."),
    ("transition", "Statements that run to their end in each tick, while the behavior is on top."),
    ("sequence", "Statements that run once, and may wait."),
    ("end", "Closes a `begin`."),
];

pub const TYPES: &[Phrase] = &[
    ("integer", "A whole number of 32 bits."),
    ("float", "A number with a fraction."),
    ("bool", "`true` or `false`."),
    ("string", "Text."),
];

pub const STATEMENTS: &[Phrase] = &[
    ("set ${1:name} to ${2:value}", "Assigns to an output, or to one of the behavior's variables."),
    ("if ${1:condition} then $0", "Chooses. An `else` may follow."),
    ("else", "What happens if the condition does not hold."),
    ("begin\n\t$0\nend", "Makes several statements one."),
    ("do ${1:3} times $0", "Repeats a statement, in `sequence` only."),
    ("do forever $0", "Repeats a statement without end, in `sequence` only."),
    ("while ${1:condition} do $0", "Repeats a statement while a condition holds, in `sequence` only."),
    ("idle ${1:seconds}", "Waits, in `sequence` only. `idle 0` waits for one tick."),
    ("log ${1:values}", "Reports a call named `log` to the game, and goes on."),
    ("stack \"${1:Behavior}\"", "Pushes a behavior. This one keeps its variables and its place."),
    ("switch \"${1:Behavior}\"", "Replaces this behavior with another."),
    ("return", "Pops this behavior."),
];

pub const OPERANDS: &[&str] = &["not", "true", "false"];

/// A statement that is a word and what it takes: those two, and what it does.
pub fn statement(word: &str) -> Option<(&'static str, &'static str, &'static str)> {
    let has_one_part = |text: &str| !text.contains("$0") && !text.contains("${2");
    let (text, doc) =
        STATEMENTS.iter().find(|(text, _)| label(text).eq_ignore_ascii_case(word) && has_one_part(text))?;
    Some((label(text), text.split_once("${1:")?.1.split_once('}')?.0, doc))
}
