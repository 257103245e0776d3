//! Finds, for each state of one version of a chart, the state of another version that it has become.

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{FormerNames, pair};
use super::regions::{Side, pair_regions};
use super::schema::{Meaning, Name, Schema, Source};

/// A state is not looked for elsewhere if more than this many have its name.
const NAMESAKES: usize = 256;

#[derive(Default)]
pub(crate) struct Images {
    /// For each old state, and for each old region.
    pub states: Vec<Option<usize>>,
    pub regions: Vec<Option<usize>>,
    /// The old states that were not found in their own regions.
    pub moved: Vec<usize>,
}

/// What holds states.
#[derive(Clone, Copy)]
enum Scope {
    State(usize),
    Region(usize),
}

impl Scope {
    fn holds(self, schema: &Schema, state: usize) -> bool {
        schema.lineage(state).any(|outer| match self {
            Self::State(scope) => outer == scope,
            Self::Region(scope) => schema.states[outer].region == Some(scope),
        })
    }
}

/// Whether `path` is a name, or ends in it after a dot.
pub(super) fn ends_in(path: &str, name: &str) -> bool {
    path.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

pub(super) fn last_name(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

type Index<'a, T> = FxHashMap<&'a str, Vec<T>>;

struct Search<'a> {
    old: Side<'a>,
    new: Side<'a>,
    images: Images,
    is_taken: Vec<bool>,
    /// By name.
    old_states: Index<'a, usize>,
    new_states: Index<'a, usize>,
    /// By the last name in each: the former paths that count, and the new states that give them.
    claims: Index<'a, (&'a str, usize)>,
}

fn by_name(schema: &Schema) -> Index<'_, usize> {
    let mut index = Index::default();
    for (position, state) in schema.states.iter().enumerate().skip(1).filter(|(_, state)| !state.is_pseudo) {
        index.entry(&*state.name.now).or_default().push(position);
    }
    index
}

fn unknown_to(other: &Schema, schema: &Schema) -> Vec<bool> {
    let known: FxHashSet<&str> = other.states.iter().skip(1).flat_map(|it| it.name.all()).map(last_name).collect();
    schema.states.iter().map(|state| !state.name.all().any(|name| known.contains(last_name(name)))).collect()
}

/// The compiler makes up the same names in many states, so those tell nothing about the state around them.
fn holding_known(schema: &Schema, is_unknown: &[bool]) -> Vec<bool> {
    let mut holds = vec![false; schema.states.len()];
    for (position, state) in schema.states.iter().enumerate().rev() {
        if let Some(parent) = schema.parent(position) {
            holds[parent] |= holds[position] || !is_unknown[position] && !state.name.now.starts_with('#');
        }
    }
    holds
}

impl Images {
    pub fn new(old: &Schema, new: &Schema) -> Self {
        let (gone, fresh) = (unknown_to(new, old), unknown_to(old, new));
        let (former_names, mut claims) =
            (FormerNames::of(old.states.iter().map(|state| &state.name)), Index::default());
        for (position, state) in new.states.iter().enumerate().filter(|(_, state)| !state.is_pseudo) {
            former_names
                .claims(&state.name)
                .for_each(|path| claims.entry(last_name(path)).or_default().push((path, position)));
        }
        let (old_holders, new_holders) = (holding_known(old, &gone), holding_known(new, &fresh));
        let mut search = Search {
            old: Side { schema: old, is_unknown: &gone, holds_known: &old_holders },
            new: Side { schema: new, is_unknown: &fresh, holds_known: &new_holders },
            images: Self {
                states: vec![None; old.states.len()],
                regions: vec![None; old.regions.len()],
                moved: Vec::new(),
            },
            is_taken: vec![false; new.states.len()],
            old_states: by_name(old),
            new_states: by_name(new),
            claims,
        };
        search.take(0, 0);
        if old.source == Source::OldSave {
            search.by_keys();
        }
        for state in (0..old.states.len()).filter(|state| !old.states[*state].is_pseudo) {
            if search.images.states[state].is_none() {
                search.elsewhere(state);
            }
            if let Some(image) = search.images.states[state].filter(|_| old.source != Source::OldSave) {
                search.inside(state, image);
            }
        }
        search.images
    }

    /// Whether a state has become the same as the one around it.
    pub fn is_absorbed(&self, old: &Schema, state: usize) -> bool {
        old.parent(state).is_some_and(|parent| self.states[parent] == self.states[state])
    }
}

impl Search<'_> {
    fn take(&mut self, old: usize, new: usize) {
        (self.images.states[old], self.is_taken[new]) = (Some(new), true);
    }

    /// A version 1 save tells states of one name in regions without names only by their order. That is trusted only
    /// if the save has all those regions, and no others.
    fn by_keys(&mut self) {
        let (old, new) = (self.old.schema, self.new.schema);
        let states: FxHashMap<u64, usize> =
            new.states.iter().enumerate().filter(|(_, it)| !it.is_pseudo).map(|(at, it)| (it.key, at)).collect();
        let saved: FxHashSet<u64> = old.entries.iter().map(|entry| entry.key).collect();
        let mut is_saved = vec![false; new.regions.len()];
        for entry in &new.entries {
            if let Meaning::Active(region) = entry.meaning {
                is_saved[region] = saved.contains(&entry.key);
            }
        }
        for (position, state) in old.states.iter().enumerate().skip(1) {
            let Some(image) = states.get(&state.key).copied() else { continue };
            let siblings = new.parent(image).map_or(&[][..], |parent| &new.states[parent].regions);
            let is_twin = |other: &&usize| **other != image && new.parent(**other) == new.parent(image);
            let has_twin = || self.new_states.get(&*state.name.now).into_iter().flatten().any(|other| is_twin(&other));
            let is_unnamed = |region: &&usize| new.regions[**region].name.now.is_empty();
            let has_name = !new.states[image].region.iter().any(|region| is_unnamed(&region));
            if has_name || siblings.iter().filter(is_unnamed).all(|region| is_saved[*region]) || !has_twin() {
                self.take(position, image);
                self.follow(position, image);
            }
        }
    }

    /// A region without a counterpart becomes the one that its states have gone to.
    fn follow(&mut self, old: usize, new: usize) {
        if let Some(region) = self.old.schema.states[old].region {
            self.images.regions[region] = self.images.regions[region].or(self.new.schema.states[new].region);
        }
    }

    /// Pairs the regions of two states, and the states in those.
    fn inside(&mut self, state: usize, image: usize) {
        let (old, new) = (self.old.schema, self.new.schema);
        let from = old.states[state].regions.iter().copied().filter(|region| self.images.regions[*region].is_none());
        for (from, to) in pair_regions(self.old, self.new, from.collect(), new.states[image].regions.clone()) {
            fn members(schema: &Schema, region: usize) -> (Vec<usize>, Vec<&Name>) {
                let states = schema.regions[region].states.iter().filter(|state| !schema.states[**state].is_pseudo);
                states.map(|state| (*state, &schema.states[*state].name)).unzip()
            }
            self.images.regions[from] = Some(to);
            let ((before, old_names), (after, new_names)) = (members(old, from), members(new, to));
            for (state, found) in before.into_iter().zip(pair(&old_names, &new_names)) {
                found.into_iter().for_each(|found| self.take(state, after[found]));
            }
        }
    }

    /// Looks for a state that is no longer in its region.
    fn elsewhere(&mut self, state: usize) {
        let (old, new) = (self.old.schema, self.new.schema);
        let name = &*old.states[state].name.now;
        let namesakes = self.old_states.get(name).map_or(&[][..], Vec::as_slice);
        let is_called = |state: usize, path: &str| [false, true].iter().any(|it| ends_in(&old.path(state, *it), path));
        let claims = self.claims.get(last_name(name)).into_iter().flatten().filter(|(path, _)| is_called(state, path));
        let (claims, by_chart): (Vec<(&str, usize)>, Vec<_>) = claims.partition(|(_, claimant)| *claimant != 0);

        let by_claim = || {
            let is_rival =
                |other: &usize| self.images.states[*other].is_none() && claims.iter().any(|it| is_called(*other, it.0));
            let mut claimants: Vec<usize> = claims.iter().map(|(_, claimant)| *claimant).collect();
            claimants.dedup();
            // Several old states may lead to one.
            let rivals =
                if claimants.len() > 1 { namesakes.iter().copied().filter(is_rival).collect() } else { vec![state] };
            self.nearest(state, &rivals, &claimants)
        };
        let by_name = || {
            let found = self.nearest(state, namesakes, self.new_states.get(name).filter(|_| !name.starts_with('#'))?);
            found.filter(|found| !self.is_taken[*found] || old.source == Source::OldSave)
        };
        // It has stayed where it was, while most of its region has gone into a new state.
        let by_path = || {
            let path = old.path(state, false);
            let only = |schema: &Schema, states: &[usize]| {
                let mut alike = states.iter().copied().filter(|it| schema.path(*it, false) == path);
                alike.next().filter(|_| alike.next().is_none())
            };
            let candidates = self.new_states.get(name).filter(|it| it.len() <= NAMESAKES && !name.starts_with('#'))?;
            only(old, namesakes).and(only(new, candidates)).filter(|found| !self.is_taken[*found])
        };
        // A state that took another's place by `@Was`, and has no inside, stands for all that was in there.
        let by_parent = || {
            let outer = old.lineage(state).skip(1).find(|outer| !self.images.is_absorbed(old, *outer))?;
            let image = &new.states[self.images.states[outer]?];
            let is_claimed = image.name.now != old.states[outer].name.now && outer != 0;
            self.images.states[outer].filter(|_| is_claimed && image.regions.is_empty())
        };
        // A hidden end goes where the other states of its region have gone.
        let by_region = || {
            let it = Some(&old.states[state]).filter(|it| it.is_hidden && it.is_final)?;
            let mut others = new.regions[self.images.regions[it.region?]?].states.iter().copied();
            others.find(|other| new.states[*other].name.now == name && !self.is_taken[*other])
        };
        let by_names = || by_claim().or_else(by_name).or_else(by_path);
        let found = (namesakes.len() <= NAMESAKES).then(by_names).flatten().or_else(by_region);
        if let Some(found) = found.or_else(by_parent).or(by_chart.first().map(|_| 0)) {
            self.take(state, found);
            self.images.moved.push(state);
            if !self.images.is_absorbed(old, state) {
                self.follow(state, found);
            }
        }
    }

    /// The only candidate in the innermost scope that has any, unless `state` has a rival there.
    fn nearest(&self, state: usize, rivals: &[usize], candidates: &[usize]) -> Option<usize> {
        let (old, new) = (self.old.schema, self.new.schema);
        if candidates.is_empty() || candidates.len() > NAMESAKES {
            return None;
        }
        let regions = old.lineage(state).filter_map(|inner| old.states[inner].region);
        let scopes = regions.flat_map(|region| {
            let parent = old.regions[region].parent;
            [
                self.images.regions[region].map(|image| (Scope::Region(region), Scope::Region(image))),
                self.images.states[parent].map(|image| (Scope::State(parent), Scope::State(image))),
            ]
        });
        for (before, after) in scopes.flatten() {
            // A version 1 save mentions a state once for each register that holds it.
            let is_other = |rival: usize| {
                rival != state && (old.source != Source::OldSave || old.states[rival].key != old.states[state].key)
            };
            if rivals.iter().any(|rival| is_other(*rival) && before.holds(old, *rival)) {
                return None;
            }
            let mut inside = candidates.iter().filter(|candidate| after.holds(new, **candidate));
            if let Some(first) = inside.next() {
                return inside.next().is_none().then_some(*first);
            }
        }
        None
    }
}
