//! The names of a chart's properties and signals on a Godot node. The GDExtension uses the same.

use std::collections::HashSet;
use std::sync::LazyLock;

/// The list is fixed, so that a name is the same in every version of Godot.
static RESERVED: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let lines = include_str!("reserved.txt").lines();
    lines.filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).collect()
});

/// Whether a name already has a meaning in GDScript or on a node.
pub fn is_reserved(name: &str) -> bool {
    RESERVED.contains(name)
}

fn identifier(name: &str) -> String {
    let lead = if name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') { "" } else { "_" };
    format!("{lead}{}", name.replace(|character: char| !character.is_ascii_alphanumeric(), "_"))
}

/// One for each of `names`: the inputs and outputs, and then the output signals.
pub fn member_names(names: &[String]) -> Vec<String> {
    let written: HashSet<&String> = names.iter().collect();
    let mut given = HashSet::new();
    let choose = |name: &String| {
        let mut chosen = identifier(name);
        while is_reserved(&chosen) || given.contains(&chosen) || (chosen != *name && written.contains(&chosen)) {
            chosen.push('_');
        }
        given.insert(chosen.clone());
        chosen
    };
    names.iter().map(choose).collect()
}
