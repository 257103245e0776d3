//! The names that a trace uses for a chart, and what each becomes.

use rustc_hash::{FxHashMap, FxHashSet};
use tickchart_program::interface::Interface;
use tickchart_program::{Function, Program, Signal, ValueType};

use super::Editor;

/// Two versions of a program that differ in a name, and so have their states, signals and faults in the same order.
pub struct Vocabulary<'a> {
    pub programs: [&'a Program; 2],
    pub interfaces: [Interface; 2],
    /// By the words of each variable's present and former names, which leave out its indices.
    variables: FxHashMap<Vec<String>, (Vec<&'a str>, ValueType)>,
    functions: FxHashMap<&'a str, &'a str>,
}

/// `path[2].x` has the words `path` and `x`.
pub fn words(place: &str) -> impl Iterator<Item = &str> {
    let parts = place.split(|character: char| character.is_whitespace() || ".[]^".contains(character));
    parts.filter(|part| part.starts_with(|first: char| !first.is_ascii_digit()))
}

/// Pairs in order the names that only one of the lists has. The others may have moved, as when a script's input gains a
/// declaration.
fn pair_changed<'a>(old: &[&'a str], new: &[&'a str]) -> FxHashMap<&'a str, &'a str> {
    let only_in = |one: &[&'a str], other: &[&'a str]| -> Vec<&'a str> {
        let mut seen: FxHashSet<&str> = other.iter().copied().collect();
        one.iter().copied().filter(|name| seen.insert(name)).collect()
    };
    only_in(old, new).into_iter().zip(only_in(new, old)).collect()
}

impl<'a> Vocabulary<'a> {
    pub fn new(old: &'a Program, new: &'a Program) -> Self {
        let [was, is] = [old, new].map(|it| it.outline.variables.iter().map(|it| &*it.name).collect::<Vec<_>>());
        let (renamed, mut variables) = (pair_changed(&was, &is), FxHashMap::default());
        let key = |name: &str| words(name).map(str::to_owned).collect::<Vec<_>>();
        for variable in &old.outline.variables {
            // A former name goes on working, so its words stay.
            for former in old.former_names(variable) {
                variables.entry(key(&former)).or_insert((Vec::new(), variable.ty));
            }
            let new_words = renamed.get(&*variable.name).into_iter().flat_map(|name| words(name));
            variables.insert(key(&variable.name), (new_words.collect(), variable.ty));
        }
        let [was, is] = [old, new].map(|it| it.functions.iter().map(|it| &*it.name).collect::<Vec<_>>());
        let functions = pair_changed(&was, &is);
        Self { programs: [old, new], interfaces: [old, new].map(Interface::new), variables, functions }
    }

    /// Updates the `words` of a variable, an element or a component, and gives its type.
    pub fn update_place(&self, editor: &mut Editor, words: &[&str]) -> Option<ValueType> {
        let key: Vec<String> = words.iter().map(|word| (*word).to_owned()).collect();
        let (new, ty) = self.variables.get(&key).or_else(|| self.variables.get(key.split_last()?.1))?;
        words.iter().zip(new).for_each(|(old, new)| editor.replace(old, new));
        Some(*ty)
    }

    /// Updates `Calm` or `Mood.Calm`, if a value of this type is written so.
    pub fn update_enum_value(&self, editor: &mut Editor, text: &str, ty: ValueType) {
        let ValueType::Enum(id) = ty else { return };
        let [Some(old), Some(new)] = self.programs.map(|it| it.outline.enumerations.get(id.index())) else { return };
        let (enumeration, value) = text.split_once('.').map_or((None, text), |(first, last)| (Some(first), last));
        if let Some(enumeration) = enumeration.filter(|name| *name == old.name) {
            editor.replace(enumeration, &new.name);
        }
        if let Some((_, new)) = old.values.iter().zip(&new.values).find(|(old, _)| *old == value) {
            editor.replace(value, new);
        }
    }

    /// The signal with this present or former name, before and after.
    pub fn signal(&self, name: &str) -> Option<[&'a Signal; 2]> {
        let position = self.interfaces[0].find_signal(name).ok()?.index();
        Some([self.programs[0].outline.signals.get(position)?, self.programs[1].outline.signals.get(position)?])
    }

    pub fn function(&self, name: &str) -> Option<&'a Function> {
        self.programs[0].functions.iter().find(|function| function.name == name)
    }

    pub fn new_function_name(&self, name: &str) -> Option<&'a str> {
        self.functions.get(name).copied()
    }

    /// A path for the state that `path` found, if that is no longer one of its present ones.
    pub fn new_state_path(&self, path: &str) -> Option<&str> {
        let [old, new] = &self.interfaces;
        let id = old.find_state(path).ok()?;
        let (was, is) = (old.states.get(id.index())?, new.states.get(id.index())?);
        let is_former = was.name != is.name && path.ends_with(&was.name);
        match path {
            _ if !is_former && new.find_state(path).is_ok_and(|found| found == id) => None,
            _ if path == was.key && path != was.path => Some(&is.key),
            _ => Some(&is.path),
        }
    }
}
