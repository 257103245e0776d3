//! Picks from a file of small C functions those that some code uses, since compilers warn of the others.

use std::collections::HashSet;

/// Ints that wrap, and the other operators that C leaves undefined. `Real` is the chart's float.
pub const ARITHMETIC: &str = include_str!("arithmetic.inc");

/// Pragmas that forbid fused multiply-add, and errors for the modes that no pragma can undo.
pub const STRICT_FLOATS: &str = include_str!("strict_floats.inc");

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|character: char| !character.is_ascii_alphanumeric() && character != '_')
}

/// The identifiers that `code` may call: outside comments and string literals, and no member's name.
fn called(code: &str) -> Vec<&str> {
    let (mut names, mut rest) = (Vec::new(), code);
    while let Some(start) = rest.find(['(', '"', '/']) {
        let (before, from) = rest.split_at(start);
        rest = if let Some(comment) = from.strip_prefix("/*") {
            comment.split_once("*/").map_or("", |(_, after)| after)
        } else if let Some(literal) = from.strip_prefix('"') {
            after_literal(literal)
        } else {
            let name = words(before).last().unwrap_or("");
            let is_member = before[..before.len() - name.len()].ends_with(['.', '>']);
            names.extend((from.starts_with('(') && !is_member).then_some(name));
            &from[1..]
        };
    }
    names
}

fn after_literal(literal: &str) -> &str {
    let mut is_escaped = false;
    let is_end = |character: char| {
        let ends = character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        ends
    };
    literal.split_once(is_end).map_or("", |(_, after)| after)
}

/// The name of the function that a paragraph of C defines.
pub fn defined(paragraph: &str) -> Option<&str> {
    called(paragraph).first().copied()
}

/// Those of `library` that `code` needs. Each function is a paragraph, and calls only those above it.
pub fn needed<'a>(library: &'a str, code: &str) -> Vec<&'a str> {
    let mut wanted: HashSet<&str> = called(code).into_iter().collect();
    let mut chosen = Vec::new();
    for paragraph in library.trim_end().rsplit("\n\n") {
        if defined(paragraph).is_some_and(|name| wanted.contains(name)) {
            wanted.extend(called(paragraph));
            chosen.push(paragraph);
        }
    }
    chosen.reverse();
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_calls_bring_a_function_in() {
        let code = r#"/* int_add(1) */ say("int_min(\" int_max("); d->host->real_abs(d); x = int_abs(y) / 2;"#;
        let names: Vec<_> = needed(ARITHMETIC, code).into_iter().filter_map(defined).collect();
        assert_eq!(names, ["wrap", "int_negate", "int_abs"]);
    }
}
