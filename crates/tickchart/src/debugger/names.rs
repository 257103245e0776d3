//! The names that the game gives its instances.

use rustc_hash::FxHashMap;

use crate::Instance;

const NAME_BYTES: usize = 256;

/// By slot, with the generation that was named, so that destroying an instance need not come here.
#[derive(Default)]
pub(super) struct Names(FxHashMap<u32, (u32, Box<str>)>);

impl Names {
    pub fn set(&mut self, instance: Instance, name: &str) {
        self.0.insert(instance.slot(), (instance.generation(), name[..name.floor_char_boundary(NAME_BYTES)].into()));
    }

    pub fn get(&self, instance: Instance) -> &str {
        let named = self.0.get(&instance.slot()).filter(|(generation, _)| *generation == instance.generation());
        named.map_or("", |(_, name)| name)
    }
}

/// Whether `name` holds `filter`, in any case of ASCII letters.
pub(super) fn matches(name: &str, filter: &str) -> bool {
    filter.is_empty() || name.as_bytes().windows(filter.len()).any(|part| part.eq_ignore_ascii_case(filter.as_bytes()))
}
