//! What the variables, signals and states that a host knows have become in another version of a chart.

use rustc_hash::{FxHashMap, FxHashSet};
use tickchart_program::Program;
use tickchart_program::interface::Successors;

use super::losses::Version;
use super::names::pair;
use super::schema::Name;
use super::states::{Images, last_name};

/// `images` are those of the two versions' schemas.
pub(crate) fn successors(old: &Version<'_>, new: &Version<'_>, images: &Images) -> Successors {
    let by_names = |names: fn(&Program) -> Vec<Name>| {
        let (old, new) = (names(old.program), names(new.program));
        pair(&old.iter().collect::<Vec<_>>(), &new.iter().collect::<Vec<_>>())
    };
    Successors {
        variables: by_names(|program| {
            program.outline.variables.iter().map(|it| Name::new(&it.name, &program.former_names(it))).collect()
        }),
        signals: by_names(|program| {
            program.outline.signals.iter().map(|it| Name::new(&it.name, &it.former_names)).collect()
        }),
        states: states(old, new, images),
    }
}

fn states(old: &Version<'_>, new: &Version<'_>, images: &Images) -> Vec<Option<usize>> {
    let (old_schema, new_schema) = (&old.described.schema, &new.described.schema);
    let taken: FxHashSet<usize> = images.states.iter().flatten().copied().collect();
    let by_key: FxHashMap<&str, usize> = new.program.outline.states.iter().map(|it| &*it.key).zip(0..).collect();
    // An instance in a deleted state may be put into the state around it, or into the root. That is another state.
    let is_fallback = |state: usize, image: usize| {
        let name = last_name(&old_schema.states[state].name.now);
        let has_name = new_schema.states[image].name.all().any(|known| last_name(known) == name);
        state != 0 && (image == 0 || images.is_absorbed(old_schema, state) && !has_name)
    };
    let successor = |(state, image): (usize, &Option<usize>)| match *image {
        Some(image) => (!is_fallback(state, image)).then_some(image),
        // A pseudo-state is never active, so it has no image.
        None => by_key.get(&*old.program.outline.states[state].key).copied().filter(|found| !taken.contains(found)),
    };
    images.states.iter().enumerate().map(successor).collect()
}
