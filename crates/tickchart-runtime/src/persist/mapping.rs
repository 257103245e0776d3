//! What each thing in one version of a chart has become in another.

use rustc_hash::{FxHashMap, FxHashSet};
use tickchart_program::{Owner, RegionId, Role, StateId, Type};

use super::names::{FormerNames, align, pair, pair_rest};
use super::schema::{Entry, Meaning, Name, Queue, Schema, Source};
use super::states::{Images, ends_in, last_name};

/// The new signal, and for each of its parameters the old one.
pub(crate) struct Receiver {
    pub signal: usize,
    pub parameters: Vec<Option<usize>>,
}

pub(crate) struct Mapping<'a> {
    pub old: &'a Schema,
    pub new: &'a Schema,
    pub images: Images,
    /// For each old entry. Those of active states have none.
    pub entries: Vec<Option<usize>>,
    /// Old and new entries whose values go to each other instead of where `entries` says.
    pub shifts: Vec<(usize, usize)>,
    /// The new entries that go with a region's states, by that region and their names.
    occupants: FxHashMap<(usize, &'a str, &'a str), usize>,
    /// For two enumerations, the new number of each old one that has a name.
    numbers: FxHashMap<(usize, usize), FxHashMap<i32, Option<i32>>>,
    /// For each old queue, and for each old signal.
    pub queues: Vec<Option<usize>>,
    pub signals: Vec<Option<Receiver>>,
}

pub(super) fn can_become(old: Type, new: Type) -> bool {
    old == new || matches!((old, new), (Type::Int, Type::Float) | (Type::Float, Type::Int))
}

fn is_carried(entry: &Entry) -> bool {
    !matches!(entry.meaning, Meaning::Active(_) | Meaning::Phase)
}

fn by_owner(schema: &Schema) -> FxHashMap<Owner, Vec<usize>> {
    let mut groups = FxHashMap::<_, Vec<_>>::default();
    for (index, entry) in schema.entries.iter().enumerate().filter(|(_, entry)| is_carried(entry)) {
        groups.entry(entry.owner).or_default().push(index);
    }
    groups
}

/// The memories of `pre`, by the owner, name and part of what they remember.
fn memories(schema: &Schema) -> FxHashMap<(Owner, &str, String), usize> {
    let found = schema.entries.iter().zip(0..).filter_map(|(entry, index)| {
        let (before, after) = entry.part.rsplit_once("#pre").filter(|(_, after)| !after.starts_with("sent"))?;
        Some(((entry.owner, &*entry.name.now, [before, after].concat()), index))
    });
    found.collect()
}

/// The enumeration that names the events of a queue.
pub(super) fn event_names(schema: &Schema, queue: &Queue) -> Option<usize> {
    let Meaning::Named(names) = schema.entries[*queue.columns.first().filter(|_| queue.has_names)?].meaning else {
        return None;
    };
    Some(names)
}

impl<'a> Mapping<'a> {
    pub fn new(old: &'a Schema, new: &'a Schema) -> Self {
        Self::with_images(old, new, Images::new(old, new))
    }

    pub fn with_images(old: &'a Schema, new: &'a Schema, images: Images) -> Self {
        let mut occupants = FxHashMap::default();
        for (index, entry) in new.entries.iter().enumerate().rev() {
            if let Owner::Occupant(region) = entry.owner {
                occupants.extend(entry.name.all().map(|name| ((region.index(), name, &*entry.part), index)));
            }
        }
        let (shifts, numbers, queues, signals) = Default::default();
        let entries = vec![None; old.entries.len()];
        let mut mapping = Self { old, new, images, entries, shifts, occupants, numbers, queues, signals };
        let names = [old, new].map(|schema| schema.entries.iter().map(Entry::full_name).collect::<Vec<_>>());
        if mapping.goes_by_keys() {
            mapping.pair_by_keys();
            mapping.pair_histories();
        } else {
            mapping.pair_by_owners(&names);
        }
        mapping.pair_moved(&names);
        mapping.shift_memories();
        mapping.pair_queues_and_signals();
        mapping.pair_enumerations();
        mapping
    }

    pub fn goes_by_keys(&self) -> bool {
        self.old.source != Source::Identities || self.new.source != Source::Identities
    }

    /// Whether the two are versions of one chart. A name that is only a file's tells nothing.
    pub fn is_same_chart(&self) -> bool {
        let (old, new) = (&self.old.states[0].name, &self.new.states[0].name);
        let may_be_renamed = self.old.is_named_by_file || self.new.is_named_by_file;
        let is_alike = || self.old.states.len() == 1 || self.images.states.iter().skip(1).any(Option::is_some);
        new.all().any(|name| name == old.now) || old.former.contains(&new.now) || may_be_renamed && is_alike()
    }

    fn link(&mut self, from: usize, to: usize) {
        let (old, new) = (&self.old.entries[from], &self.new.entries[to]);
        let is_state = |entry: &Entry| matches!(entry.meaning, Meaning::State(_));
        let is_same_kind = self.old.source == Source::OldSave || (old.role == Role::Event) == (new.role == Role::Event);
        // The count of a queue with room for one is a bool.
        let fits = can_become(old.ty, new.ty) || old.part == "#count" && new.part == "#count";
        if fits && is_same_kind && is_state(old) == is_state(new) && is_carried(new) {
            self.entries[from] = Some(to);
        }
    }

    fn pair_by_keys(&mut self) {
        let keys: FxHashMap<u64, usize> = self.new.entries.iter().map(|entry| entry.key).zip(0..).collect();
        let active = self.old.entries.iter().filter_map(|entry| match entry.meaning {
            Meaning::Active(region) => {
                Some((self.new.entries[*keys.get(&entry.key)?].meaning, self.images.regions[region]?))
            }
            _ => None,
        });
        // The keys of regions without names go by their order, and so do those of their timers.
        let displaced: FxHashSet<usize> =
            active.filter(|(meaning, region)| *meaning != Meaning::Active(*region)).map(|it| it.1).collect();
        for (from, entry) in self.old.entries.iter().enumerate().filter(|(_, entry)| is_carried(entry)) {
            let is_sure = |to: &&usize| !matches!(self.new.entries[**to].owner, Owner::Occupant(it) if displaced.contains(&it.index()));
            if let Some(to) = keys.get(&entry.key).filter(is_sure) {
                self.link(from, *to);
            }
        }
    }

    /// The key of a history changes with the names around it. It goes where the states that it remembers have gone.
    fn pair_histories(&mut self) {
        let region_of = |entry: &Entry| match (entry.role, entry.meaning) {
            (Role::History, Meaning::State(region)) if entry.name.now.starts_with("#history") => Some(region),
            _ => None,
        };
        let taken: FxHashSet<usize> = self.entries.iter().flatten().copied().collect();
        let free = self.new.entries.iter().zip(0..).filter(|(_, to)| !taken.contains(to));
        let mut histories: FxHashMap<usize, usize> = free.filter_map(|(it, to)| Some((region_of(it)?, to))).collect();
        for (from, entry) in self.old.entries.iter().enumerate() {
            let image =
                region_of(entry).filter(|_| self.entries[from].is_none()).and_then(|it| self.images.regions[it]);
            if let Some(to) = image.and_then(|region| histories.remove(&region)) {
                self.link(from, to);
            }
        }
    }

    fn pair_by_owners(&mut self, [old_names, new_names]: &[Vec<Name>; 2]) {
        let new_groups = by_owner(self.new);
        for (owner, before) in by_owner(self.old) {
            let region = |region: RegionId| self.images.regions[region.index()].map(RegionId::new);
            let image = match owner {
                Owner::State(state) => self.images.states[state.index()].map(|it| Owner::State(StateId::new(it))),
                Owner::Region(it) => region(it).map(Owner::Region),
                Owner::Occupant(it) => region(it).map(Owner::Occupant),
            };
            let Some(after) = image.and_then(|image| new_groups.get(&image)) else { continue };
            let [from, to] = [(&before, old_names), (after, new_names)]
                .map(|(it, names)| it.iter().map(|at| &names[*at]).collect::<Vec<_>>());
            let mut pairs = pair(&from, &to);
            // The compiler names some registers after text that an edit may change, such as the time in an `after`.
            let kinds = |schema: &'a Schema, entries: &[usize]| -> Vec<Option<&str>> {
                let kind = |entry: &'a Entry| {
                    (entry.name.now.starts_with('#') && !entry.part.is_empty()).then_some(&*entry.part)
                };
                entries.iter().map(|entry| kind(&schema.entries[*entry])).collect()
            };
            pair_rest(&kinds(self.old, &before), &kinds(self.new, after), &mut pairs);
            // Of several that lead to one, the one that kept its name wins.
            let mut pairs: Vec<(usize, usize)> =
                before.into_iter().zip(pairs).filter_map(|(from, to)| Some((from, after[to?]))).collect();
            pairs.sort_by_key(|(from, to)| (*to, old_names[*from].now != new_names[*to].now));
            pairs.dedup_by_key(|(_, to)| *to);
            pairs.into_iter().for_each(|(from, to)| self.link(from, to));
        }
    }

    /// Finds the variables that another state declares now, by `@Was` or by a name that no other has.
    fn pair_moved(&mut self, [old_names, new_names]: &[Vec<Name>; 2]) {
        let is_variable = |entry: &Entry| !entry.name.now.starts_with(['#', '\0']) && is_carried(entry);
        let (old, new, former_names) = (self.old, self.new, FormerNames::of(old_names));
        let mut namesakes = FxHashMap::<&str, (usize, Vec<usize>)>::default();
        let mut claims = FxHashMap::<&str, Vec<(&str, usize)>>::default();
        for (entry, name) in old.entries.iter().zip(old_names) {
            namesakes.entry(&name.now).or_default().0 += usize::from(is_variable(entry));
        }
        for (index, name) in new_names.iter().enumerate().filter(|(index, _)| is_variable(&new.entries[*index])) {
            namesakes.entry(&name.now).or_default().1.push(index);
            former_names.claims(name).for_each(|path| claims.entry(last_name(path)).or_default().push((path, index)));
        }
        let taken: FxHashSet<usize> = self.entries.iter().flatten().copied().collect();
        for (from, entry) in old.entries.iter().enumerate() {
            if self.entries[from].is_some() || !is_variable(entry) {
                continue;
            }
            let (name, (count, bearers)) = (&old_names[from].now, &namesakes[&*old_names[from].now]);
            let is_meant = |path: &str| match path == name {
                true => *count == 1,
                false => {
                    ends_in(&format!("{}.{name}", old.path(old.holder(entry), false)), path) && path.len() > name.len()
                }
            };
            let claimants: Vec<usize> =
                claims.get(last_name(name)).into_iter().flatten().filter(|it| is_meant(it.0)).map(|it| it.1).collect();
            match (&claimants[..], &bearers[..]) {
                ([to], _) if !taken.contains(to) => self.link(from, *to),
                ([], [to]) if *count == 1 && !taken.contains(to) => self.link(from, *to),
                _ => {}
            }
        }
    }

    /// The root fills the memories of `pre` as a tick ends, and other states as the next begins. So the past of a
    /// variable that moves between them lies one memory further on, or back.
    fn shift_memories(&mut self) {
        let [old_memories, new_memories] = [self.old, self.new].map(memories);
        for (from, to) in self.entries.iter().enumerate().filter_map(|(from, to)| Some((from, (*to)?))) {
            let (old, new) = (&self.old.entries[from], &self.new.entries[to]);
            let key = |entry: &'a Entry| (entry.owner, &*entry.name.now, entry.part.clone());
            self.shifts.extend(match (self.old.holder(old), self.new.holder(new)) {
                _ if self.goes_by_keys() => None,
                (0, 1..) if !new.is_declared() => old_memories.get(&key(old)).map(|memory| (*memory, to)),
                (1.., 0) => new_memories.get(&key(new)).map(|memory| (from, *memory)),
                _ => None,
            });
        }
    }

    fn pair_queues_and_signals(&mut self) {
        let (old, new) = (self.old, self.new);
        let queues: FxHashMap<usize, usize> = new.queues.iter().map(|queue| queue.count).zip(0..).collect();
        let queue = |queue: &Queue| {
            queues.get(&self.entries[queue.count]?).copied().filter(|it| new.queues[*it].has_names == queue.has_names)
        };
        self.queues = old.queues.iter().map(queue).collect();

        let [from, to] = [old, new].map(|schema| schema.signals.iter().map(|signal| &signal.name).collect::<Vec<_>>());
        let receiver = |(before, after): (&super::schema::Signal, Option<usize>)| {
            let (signal, after) = (after?, &new.signals[after?].parameters);
            let [from, to] = [&before.parameters, after].map(|list| list.iter().map(|it| &it.name).collect::<Vec<_>>());
            // The value of `signal int hit` has no name, so it may have been given one or lost it.
            let is_single = from.len() == 1 && to.len() == 1 && (from[0].now.is_empty() || to[0].now.is_empty());
            let (pairs, mut parameters) =
                (if is_single { vec![Some(0)] } else { pair(&from, &to) }, vec![None; to.len()]);
            for (from, to) in pairs.into_iter().enumerate().rev().filter_map(|(from, to)| Some((from, to?))) {
                let (old, new) = (&before.parameters[from], &after[to]);
                parameters[to] = (can_become(old.ty, new.ty) && old.cells == new.cells).then_some(from);
            }
            Some(Receiver { signal, parameters })
        };
        self.signals = old.signals.iter().zip(pair(&from, &to)).map(receiver).collect();
    }

    fn pair_enumerations(&mut self) {
        let (old, new) = (self.old, self.new);
        let mut wanted = FxHashSet::default();
        for (entry, to) in old.entries.iter().zip(&self.entries) {
            if let (Meaning::Named(from), Some(Meaning::Named(to))) =
                (entry.meaning, to.map(|to| new.entries[to].meaning))
            {
                wanted.insert((from, to));
            }
        }
        for (signal, receiver) in old.signals.iter().zip(&self.signals).filter_map(|(it, to)| Some((it, to.as_ref()?)))
        {
            let pairs = receiver.parameters.iter().zip(&new.signals[receiver.signal].parameters);
            wanted.extend(pairs.filter_map(|(from, to)| signal.parameters[(*from)?].enumeration.zip(to.enumeration)));
        }
        wanted.extend(old.queues.iter().filter_map(|queue| event_names(old, queue).zip(self.new_events())));
        for (from, to) in wanted {
            let (before, after) = (&old.enumerations[from], &new.enumerations[to]);
            let pairs = if before.texts.is_empty() || after.texts.is_empty() {
                let [from, to] = [before, after].map(|it| it.values.iter().map(|(_, name)| name).collect::<Vec<_>>());
                let nameless = to.iter().position(|name| name.now.is_empty());
                from.iter()
                    .zip(pair(&from, &to))
                    .map(|(name, to)| if name.now.is_empty() { nameless } else { to })
                    .collect()
            } else {
                align(&before.texts, &after.texts)
            };
            let numbers =
                before.values.iter().zip(pairs).map(|((number, _), to)| (*number, to.map(|to| after.values[to].0)));
            self.numbers.insert((from, to), numbers.collect());
        }
    }

    /// What turns a time in the old unit into one in the new.
    pub fn time_factor(&self) -> f64 {
        self.old.units_per_second.zip(self.new.units_per_second).map_or(1.0, |(old, new)| new / old)
    }

    /// The enumeration that names the events in the new queues.
    pub fn new_events(&self) -> Option<usize> {
        self.new.queues.iter().find_map(|queue| event_names(self.new, queue))
    }

    /// What a number of one enumeration is in another. An int that is none of its values stays.
    pub fn renumber(&self, enumerations: (usize, usize), number: i32) -> Option<i32> {
        self.numbers.get(&enumerations).and_then(|numbers| numbers.get(&number)).copied().unwrap_or(Some(number))
    }

    /// The new entry that is to a state of `region` what `entry` was to its own.
    pub fn occupant(&self, entry: usize, region: usize) -> Option<usize> {
        let old = &self.old.entries[entry];
        let is_there = |to: &usize| match self.new.entries[*to] {
            Entry { meaning: Meaning::State(own), .. } => own == region,
            Entry { owner: Owner::Occupant(own), .. } => own.index() == region,
            _ => true,
        };
        let found = self.occupants.get(&(region, &*old.name.now, &*old.part)).copied();
        self.entries[entry].filter(is_there).or(found.filter(|to| can_become(old.ty, self.new.entries[*to].ty)))
    }

    /// Whether an event of the chart's own, which the new version does not know, was deleted with whatever sent it.
    /// It may only have been renamed if that version has events that are new.
    pub fn was_deleted(&self, queue: &Queue) -> bool {
        if let Some(names) = event_names(self.old, queue) {
            // A version 1 save names only the events that wait in it.
            let (Some(events), true) = (self.new_events(), self.old.source != Source::OldSave) else { return true };
            let known: FxHashSet<i32> = self.numbers[&(names, events)].values().flatten().copied().collect();
            return known.len() == self.new.enumerations[events].values.len();
        }
        let count = &self.old.entries[queue.count];
        let is_its_signal =
            |it: &Entry| it.part == "#present" && (&it.name.now, it.owner) == (&count.name.now, count.owner);
        let is_undelayed = self.old.entries.iter().zip(&self.entries).any(|(it, to)| is_its_signal(it) && to.is_some());
        let is_known = |(index, it): (usize, &Queue)| it.is_from_host || self.queues.contains(&Some(index));
        !is_undelayed && self.new.queues.iter().enumerate().all(is_known)
    }
}
