//! Charts to start from, each with a trace that it passes.
//!
//! ```
//! use tickchart_ide::starters::Starter;
//!
//! let door = Starter::named("door").unwrap();
//! assert!(door.chart("cellar_door.sctx").contains("scchart CellarDoor {"));
//! ```

use crate::Language;

/// A small chart with comments for a beginner.
#[derive(Debug)]
pub struct Starter {
    /// One word in lower case.
    pub name: &'static str,
    /// What it is and what it shows, in one line.
    pub description: &'static str,
    /// The extension of its file, without the dot.
    pub extension: &'static str,
    /// The text of a `.jsonl` trace.
    pub trace: &'static str,
    chart: &'static str,
}

macro_rules! starter {
    ($name:literal, $extension:literal, $description:literal) => {
        Starter {
            name: $name,
            description: $description,
            extension: $extension,
            trace: include_str!(concat!($name, ".jsonl")),
            chart: include_str!(concat!($name, ".", $extension)),
        }
    };
}

/// All of them. The first of each language is its default.
pub const STARTERS: &[Starter] = &[
    starter!("basic", "sctx", "A switch: two states, an input and an output"),
    starter!("door", "sctx", "A door with a lock: conditions, signals and a timer"),
    starter!("player", "sctx", "A player who runs and jumps: states inside states"),
    starter!("guard", "sctx", "A guard who patrols and chases: regions side by side"),
    starter!("tree", "sctx", "A sentry: a behaviour tree with tasks"),
    starter!("script", "behavior", "A woodcutter: a sequence of actions that can be interrupted"),
];

impl Starter {
    /// The one with this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        STARTERS.iter().find(|starter| starter.name == name)
    }

    /// The default for the language of this file.
    pub fn default_for(file_name: &str) -> Option<&'static Self> {
        STARTERS.iter().find(|starter| starter.suits(file_name))
    }

    /// Whether a file with this name is in its language.
    pub fn suits(&self, file_name: &str) -> bool {
        Language::of(file_name) == Language::of(&format!(".{}", self.extension))
    }

    /// Its text, with the chart named after the file.
    pub fn chart(&self, file_name: &str) -> String {
        self.chart.replacen("scchart Starter", &format!("scchart {}", chart_name(file_name)), 1)
    }
}

/// It starts with a capital, as no reserved word does.
fn chart_name(path: &str) -> String {
    let file_name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem);
    let mut name = String::new();
    for word in stem.split(|character: char| !character.is_alphanumeric()) {
        let mut letters = word.chars().filter(char::is_ascii);
        name.extend(letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters));
    }
    if name.starts_with(char::is_alphabetic) { name } else { format!("Chart{name}") }
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_file_name_gives_a_name() {
        for (file, name) in [
            ("ai/big_boss-2.sctx", "BigBoss2"),
            ("C:\\my.game\\npcMind.v2.SCTX", "NpcMindV2"),
            ("state.sctx", "State"),
            ("2nd door.sctx", "Chart2ndDoor"),
            ("дверь.sctx", "Chart"),
            ("\"{}.sctx", "Chart"),
        ] {
            assert_eq!(super::chart_name(file), name);
        }
    }
}
