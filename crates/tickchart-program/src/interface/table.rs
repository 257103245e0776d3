//! A list whose entries have ids that survive a reload.

use std::ops::Deref;

use super::LookupError;

/// What a [`Table`] needs to know of its entries, for its messages.
pub trait Entry {
    /// What kind of thing it is, such as "state".
    const KIND: &str;

    /// What the chart's author calls it.
    fn title(&self) -> &str;
}

/// What an id stands for now.
#[derive(Clone, Debug)]
enum Target {
    Position(u32),
    /// With the title that the entry last had.
    Gone(Box<str>),
}

/// Entries in the program's order, with ids from 0 up. No id is ever given to another entry.
#[derive(Clone, Debug)]
pub struct Table<T> {
    entries: Vec<T>,
    /// For each entry.
    ids: Vec<u32>,
    /// For each id that was ever given out. Several stand for one entry if a reload has merged their entries.
    targets: Vec<Target>,
}

impl<T> Deref for Table<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.entries
    }
}

#[cold]
pub(super) fn unknown_id(kind: &str) -> LookupError {
    LookupError::InvalidId(format!("this is no {kind} id of this chart"))
}

#[cold]
pub(super) fn stale_id(kind: &str, title: &str) -> LookupError {
    LookupError::InvalidId(format!("a reload removed or changed the {kind} `{title}`, so this id of it is stale"))
}

impl<T: Entry> Table<T> {
    /// Each id is its entry's position.
    pub(super) fn new(entries: Vec<T>) -> Self {
        let positions = 0..entries.len() as u32;
        Self { entries, ids: positions.clone().collect(), targets: positions.map(Target::Position).collect() }
    }

    /// The id of each entry.
    #[inline]
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    /// For each id that was ever given out, the position of its entry, or `None` if it is stale.
    pub fn positions(&self) -> impl Iterator<Item = Option<usize>> {
        self.targets.iter().map(|target| match target {
            Target::Position(position) => Some(*position as usize),
            Target::Gone(_) => None,
        })
    }

    /// The position of the entry with this id.
    #[inline]
    pub fn position(&self, id: u32) -> Result<usize, LookupError> {
        match self.targets.get(id as usize) {
            Some(Target::Position(position)) => Ok(*position as usize),
            Some(Target::Gone(title)) => Err(stale_id(T::KIND, title)),
            None => Err(unknown_id(T::KIND)),
        }
    }

    /// The entry with this id.
    pub fn by_id(&self, id: u32) -> Result<&T, LookupError> {
        Ok(&self.entries[self.position(id)?])
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut()
    }

    pub(super) fn with_ids_mut(&mut self) -> impl Iterator<Item = (&mut T, u32)> {
        self.entries.iter_mut().zip(self.ids.iter().copied())
    }

    /// Takes over the ids of `old`. `successors` has the position here of each of its entries, and `is_alike` says
    /// whether code that was written for the old entry can go on using the new one.
    pub(super) fn follow(&mut self, old: &Self, successors: &[Option<usize>], is_alike: impl Fn(&T, &T) -> bool) {
        let successor = |from: usize| successors[from].filter(|to| is_alike(&old[from], &self.entries[*to]));
        let successors: Vec<_> = (0..old.len()).map(successor).collect();
        let mut inherited = vec![None; self.len()];
        for (from, to) in successors.iter().enumerate().filter_map(|(from, to)| Some((from, (*to)?))) {
            // Of several entries that are merged, the one that keeps its name gives the id that is reported.
            if inherited[to].is_none() || old[from].title() == self.entries[to].title() {
                inherited[to] = Some(old.ids[from]);
            }
        }
        let follow = |target: &Target| match *target {
            Target::Position(from) => match successors[from as usize] {
                Some(to) => Target::Position(to as u32),
                None => Target::Gone(old[from as usize].title().into()),
            },
            Target::Gone(_) => target.clone(),
        };
        self.targets = old.targets.iter().map(follow).collect();
        for (position, inherited) in inherited.into_iter().enumerate() {
            self.ids[position] = inherited.unwrap_or_else(|| {
                self.targets.push(Target::Position(position as u32));
                self.targets.len() as u32 - 1
            });
        }
    }
}
