//! Carries the values of one instance into a row of another version of its chart.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use tickchart_program::{Delivery, Owner, Quantity, RegisterId, Role, StateId, Type, limits};

use super::configuration::Configuration;
use super::losses::{Unmapped, Version};
use super::mapping::Mapping;
use super::row_writer::RowWriter;
use super::save::{Cell, Send, Values};
use super::schema::{Entry, Meaning, Schema, State};
use crate::memory::{Memory, Row};
use crate::plan::Location;

/// How much a value that was carried counts. One that counts more replaces it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Priority {
    Missing,
    /// Its state was not active.
    Stale,
    /// It was another region's.
    Borrowed,
    Live,
}

/// The position in `new` of an element of `old`, by its indices.
pub(super) fn element_in(mapping: &Mapping<'_>, old: &Entry, new: &Entry, element: u32) -> Option<u32> {
    // Version 1 does not tell dimensions.
    let is_flat = mapping.goes_by_keys() && (old.cells() == new.cells() || old.shape.len().max(new.shape.len()) < 2);
    if old.shape == new.shape || is_flat || old.shape.len().max(new.shape.len()) < 2 {
        return (element < new.cells()).then_some(element);
    }
    let (mut rest, mut position, mut stride) = (element, 0, 1);
    for (before, after) in old.shape.iter().zip(&new.shape).rev() {
        position += Some(rest % before).filter(|index| index < after)? * stride;
        (rest, stride) = (rest / before, stride * after);
    }
    (old.shape.len() == new.shape.len()).then_some(position)
}

/// Whether the author would want to know that a value of this entry was not carried.
pub(super) fn is_worth_reporting(entry: &Entry) -> bool {
    entry.is_declared() || entry.role == Role::ResumePoint
}

/// How many sends of a signal can wait.
pub(super) fn room_for_sends(schema: &Schema, signal: usize) -> usize {
    match schema.signals[signal].delivery {
        Delivery::Queued => {
            schema.queues.iter().find(|it| it.signal == Some(signal)).map_or(0, |it| it.capacity as usize)
        }
        Delivery::Each => limits::SENDS,
        Delivery::Folded | Delivery::Own => usize::MAX,
    }
}

/// What has been lost so far.
#[derive(Default)]
pub(crate) struct Losses {
    pub all: BTreeSet<Unmapped>,
    /// Those of them that an instance cannot go on without.
    pub fatal: BTreeSet<Unmapped>,
}

impl Losses {
    pub(super) fn add(&mut self, loss: Unmapped, is_fatal: bool) {
        self.fatal.extend(is_fatal.then(|| loss.clone()));
        self.all.insert(loss);
    }
}

/// What remains to be done for an instance once its row is written.
pub(crate) struct Carried<'v> {
    pub configuration: Configuration,
    /// Elements of the variables of active states that need their initial values, by state.
    pub unstarted: Vec<(StateId, RegisterId, u32)>,
    /// By the new signals.
    pub sends: Vec<Send<'v>>,
}

pub(crate) struct Migration<'a> {
    pub(super) mapping: &'a Mapping<'a>,
    new: Version<'a>,
    /// The row of a new instance.
    template: &'a [u32],
    row_writer: RowWriter<'a>,
    ranges: FxHashMap<usize, (f64, f64)>,
    /// For each new state, whether an old one has become it.
    is_image: Vec<bool>,
    /// For each new state, whether its region's history must be told if it is active: one of the two is new there.
    starts_history: Vec<bool>,
    /// For each old entry, whether it is left to its queue.
    is_queued: Vec<bool>,
    /// For each word of the row at which a cell begins.
    priorities: Vec<Priority>,
    remap: &'a mut dyn FnMut(u64) -> u64,
    pub losses: Losses,
}

impl<'a> Migration<'a> {
    /// `remap` gives the present value of each entity but 0.
    pub fn new(
        mapping: &'a Mapping<'a>,
        new: Version<'a>,
        template: &'a [u32],
        string_capacity: u32,
        remap: &'a mut dyn FnMut(u64) -> u64,
    ) -> Self {
        let mut is_image = vec![false; mapping.new.states.len()];
        mapping.images.states.iter().flatten().for_each(|image| is_image[*image] = true);
        let carried: BTreeSet<RegisterId> =
            mapping.entries.iter().flatten().map(|to| new.described.registers[*to]).collect();
        let has_new_history = |state: &State| {
            state.region.and_then(|it| new.program.outline.regions[it].history).is_some_and(|it| !carried.contains(&it))
        };
        let mut starts_history: Vec<bool> =
            mapping.new.states.iter().zip(&is_image).map(|(it, is_image)| !is_image || has_new_history(it)).collect();
        mapping
            .images
            .moved
            .iter()
            .filter_map(|it| mapping.images.states[*it])
            .for_each(|it| starts_history[it] = true);
        let mut is_queued = vec![false; mapping.old.entries.len()];
        for (queue, to) in mapping.old.queues.iter().zip(&mapping.queues) {
            // Where nothing has changed, the free places keep their bits too, and the instance its checksum.
            let is_same = to.is_some_and(|to| queue.is_laid_out_like(&mapping.new.queues[to]));
            queue
                .columns
                .iter()
                .chain([&queue.count])
                .chain(&queue.head)
                .for_each(|entry| is_queued[*entry] = !is_same);
        }
        let (row_writer, priorities) =
            (RowWriter::new(new.program, string_capacity), vec![Priority::Missing; template.len()]);
        Self {
            mapping,
            new,
            template,
            row_writer,
            ranges: new.ranges(),
            is_image,
            starts_history,
            is_queued,
            priorities,
            remap,
            losses: Losses::default(),
        }
    }

    /// Writes an instance over a row of reset values.
    pub fn carry<'v>(&mut self, values: &Values<'v>, words: &mut [u32]) -> Carried<'v> {
        let (mapping, configuration, mut row) =
            (self.mapping, Configuration::new(self.mapping, values), Row::of(words));
        self.priorities.fill(Priority::Missing);
        for state in &configuration.lost {
            self.losses.add(Unmapped::State(mapping.old.path(*state, false)), true);
        }
        for &(from, to) in
            mapping.shifts.iter().filter(|(from, _)| configuration.was_active[mapping.old.entries[*from].scope])
        {
            self.carry_cells(from, Some(to), values, Priority::Live, &mut row);
        }
        for (index, entry) in mapping.old.entries.iter().enumerate() {
            let is_live = entry.scope == 0 || configuration.was_active[entry.scope];
            match (entry.meaning, entry.owner) {
                _ if self.is_queued[index] => {}
                (Meaning::Phase | Meaning::Active(_), _) => {}
                (Meaning::State(region), _) => {
                    self.carry_state(index, mapping.old.numbered(region, values.number(index)), &mut row)
                }
                (_, Owner::Occupant(region))
                    if let Some(state) = configuration.old_occupants[region.index()].filter(|_| is_live) =>
                {
                    values.get(index, 0).inspect(|cell| self.carry_with_state(index, state, *cell, &mut row));
                }
                _ => self.carry_entry(index, values, if is_live { Priority::Live } else { Priority::Stale }, &mut row),
            }
        }
        let sends = super::events::carry(self, values, &configuration, &mut row);
        self.write_states(&configuration, &mut row);
        let unstarted = self.reset_missing(&configuration, words);
        Carried { configuration, unstarted, sends }
    }

    pub(super) fn location(&self, entry: usize) -> Location {
        self.new.shape.locations[self.new.described.registers[entry].index()]
    }

    /// A value as the new version has it: an enum's by its name, and a number in its new type if that holds it.
    pub(super) fn convert<'v>(
        &mut self,
        cell: Cell<'v>,
        ty: Type,
        enumerations: Option<(usize, usize)>,
    ) -> Option<Cell<'v>> {
        Some(match (cell, ty) {
            (Cell::Int(number), Type::Int) => {
                Cell::Int(enumerations.map_or(Some(number), |it| self.mapping.renumber(it, number))?)
            }
            (Cell::Int(number), Type::Float) => Cell::Float(number.into()),
            (Cell::Float(number), Type::Int) => {
                Cell::Int(Some(number as i32).filter(|whole| f64::from(*whole) == number)?)
            }
            (Cell::Entity(entity @ 1..), Type::Entity) => Cell::Entity((self.remap)(entity)),
            _ => Some(cell).filter(|cell| cell.value().ty().cell_type() == ty)?,
        })
    }

    /// Converts and stores a cell of the old entry `from`. It tells whether all of the value was kept.
    pub(super) fn store(
        &mut self,
        from: usize,
        to: usize,
        element: u32,
        cell: Cell<'_>,
        priority: Priority,
        row: &mut Row<'_>,
    ) -> bool {
        let (old, new, factor) =
            (&self.mapping.old.entries[from], &self.mapping.new.entries[to], self.mapping.time_factor());
        let enumerations =
            if let (Meaning::Named(a), Meaning::Named(b)) = (old.meaning, new.meaning) { Some((a, b)) } else { None };
        let time = match cell {
            _ if old.quantity != Quantity::Time || new.quantity != Quantity::Time => None,
            Cell::Int(time) => Some(f64::from(time)),
            Cell::Float(time) => Some(time),
            _ => None,
        };
        // Dividing by a whole factor is exact where multiplying by its inverse is not.
        let (cell, is_whole) =
            match time.map(|time| if factor < 1.0 { time / (1.0 / factor).round() } else { time * factor }) {
                Some(time) if new.ty == Type::Int => (Some(Cell::Int(time as i32)), f64::from(time as i32) == time),
                Some(time) if new.ty == Type::Float => (Some(Cell::Float(time)), true),
                // The generator and the state timers keep their bits in entities.
                _ if new.ty == Type::Entity && matches!(new.role, Role::Random | Role::Clock) => {
                    (Some(cell).filter(|it| matches!(it, Cell::Entity(_))), true)
                }
                _ => (self.convert(cell, new.ty, enumerations), true),
            };
        cell.filter(|cell| self.is_in_range(to, *cell)).is_some_and(|cell| self.write(to, element, cell, priority, row))
            && is_whole
    }

    fn is_in_range(&self, entry: usize, cell: Cell<'_>) -> bool {
        self.ranges.get(&entry).is_none_or(|&(least, greatest)| match cell {
            Cell::Int(number) => (least..=greatest).contains(&number.into()),
            // A single-precision chart has rounded the value, so the ends are compared at that precision too.
            Cell::Float(number) => {
                (least..=greatest).contains(&number)
                    || [least, greatest].iter().any(|end| f64::from(*end as f32) == number)
            }
            _ => true,
        })
    }

    /// Stores a cell of the right type, unless one that counts as much is there.
    pub(super) fn write(
        &mut self,
        to: usize,
        element: u32,
        cell: Cell<'_>,
        priority: Priority,
        row: &mut Row<'_>,
    ) -> bool {
        let location = self.location(to);
        let known = &mut self.priorities[location.element(element).word()];
        if *known >= priority || self.row_writer.write(row, &location, element, cell.value()).is_err() {
            return false;
        }
        *known = priority;
        if let Some(flag) = self.new.shape.overrides.get(&self.new.described.registers[to]) {
            row.store(self.new.shape.locations[flag.index()].element(element), 1);
        }
        true
    }

    /// Lets a cell be written again.
    pub(super) fn forget(&mut self, to: usize, element: u32) {
        let word = self.location(to).element(element).word();
        self.priorities[word] = Priority::Missing;
    }

    /// Tells whether all elements were kept.
    fn carry_cells(
        &mut self,
        from: usize,
        to: Option<usize>,
        values: &Values<'_>,
        priority: Priority,
        row: &mut Row<'_>,
    ) -> bool {
        let (entry, new) = (&self.mapping.old.entries[from], self.mapping.new);
        let mut is_whole = true;
        for (element, cell) in (0..).zip(&values.cells[from]).filter_map(|(element, cell)| Some((element, (*cell)?))) {
            let place = to.and_then(|to| Some((to, element_in(self.mapping, entry, &new.entries[to], element)?)));
            let is_kept = place.is_some_and(|(to, element)| self.store(from, to, element, cell, priority, row));
            // A signal that has never carried a value has none to lose.
            let blanks = [Cell::Int(0), Cell::Float(0.0), Cell::Bool(false), Cell::String(""), Cell::Entity(0)];
            is_whole &= is_kept || entry.role == Role::Event && blanks.contains(&cell);
        }
        is_whole
    }

    fn carry_entry(&mut self, from: usize, values: &Values<'_>, priority: Priority, row: &mut Row<'_>) {
        let Mapping { old, entries, .. } = self.mapping;
        let (entry, is_whole) = (&old.entries[from], self.carry_cells(from, entries[from], values, priority, row));
        match entries[from] {
            _ if is_whole || priority != Priority::Live => {}
            Some(_) if is_worth_reporting(entry) => self.losses.add(Unmapped::Value(old.entry_path(entry)), false),
            None if entry.is_declared() => self.losses.add(Unmapped::Variable(old.entry_path(entry)), false),
            _ => {}
        }
    }

    /// The new state that an old one has become, and then those that have been put around it, each with its region
    /// and with how much a value counts that goes there.
    fn places(&self, state: usize) -> Vec<(usize, usize, Priority)> {
        let Mapping { old, new, images, .. } = self.mapping;
        let Some(image) = images.states[state].filter(|_| !images.is_absorbed(old, state)) else { return Vec::new() };
        let own_region = old.states[state].region.and_then(|region| images.regions[region]);
        let states = new.lineage(image).take_while(|outer| *outer == image || !self.is_image[*outer]);
        let priority = |region| if own_region == Some(region) { Priority::Live } else { Priority::Borrowed };
        states.filter_map(|state| new.states[state].region.map(|region| (state, region, priority(region)))).collect()
    }

    /// Carries something such as the time in a state to wherever that state is now.
    fn carry_with_state(&mut self, from: usize, state: usize, cell: Cell<'_>, row: &mut Row<'_>) {
        let is_time = matches!(self.mapping.old.entries[from].role, Role::Clock | Role::Carry);
        for (level, (_, region, _)) in
            self.places(state).into_iter().take(if is_time { usize::MAX } else { 1 }).enumerate()
        {
            if let Some(to) = self.mapping.occupant(from, region) {
                self.store(from, to, 0, cell, if level == 0 { Priority::Live } else { Priority::Borrowed }, row);
            }
        }
    }

    /// Carries a history, or a place on a stack.
    fn carry_state(&mut self, from: usize, state: Option<usize>, row: &mut Row<'_>) {
        let (Mapping { old, new, images, entries, .. }, Some(state)) = (self.mapping, state) else { return };
        let mut is_kept = false;
        for (image, region, priority) in self.places(state) {
            let to =
                self.mapping.occupant(from, region).filter(|to| new.entries[*to].meaning == Meaning::State(region));
            is_kept |= to.is_some_and(|to| self.write(to, 0, Cell::Int(new.number_of(image)), priority, row));
        }
        let entry = &old.entries[from];
        if entry.quantity == Quantity::CoveredState && !is_kept {
            self.losses.add(Unmapped::State(old.path(state, false)), true);
        } else if images.states[state].is_none() && entries[from].is_some() && old.states[state].regions.is_empty() {
            self.losses.add(Unmapped::Value(old.entry_path(entry)), false);
        }
    }

    fn write_states(&self, configuration: &Configuration, row: &mut Row<'_>) {
        let (outline, shape, new) = (&self.new.program.outline, self.new.shape, self.mapping.new);
        row.set_narrow(shape.offset(outline.phase), configuration.phase as u32);
        for (region, occupant) in outline.regions.iter().zip(&configuration.occupants) {
            let number = occupant.map_or(0, |state| new.number_of(state));
            row.set_narrow(shape.offset(region.register), number as u32);
            if let Some(history) = region.history.filter(|_| occupant.is_some_and(|state| self.starts_history[state])) {
                row.set_narrow(shape.offset(history), number as u32);
            }
        }
    }

    /// Resets what active states have from the time when they were not, and lists the variables without a value.
    fn reset_missing(&self, configuration: &Configuration, words: &mut [u32]) -> Vec<(StateId, RegisterId, u32)> {
        let mut unstarted = Vec::new();
        for (index, entry) in self.mapping.new.entries.iter().enumerate() {
            let (register, location) = (self.new.described.registers[index], self.location(index));
            if !configuration.is_active[entry.scope]
                || matches!(entry.role, Role::State | Role::History | Role::Parameter | Role::Random)
            {
                continue;
            }
            for element in
                (0..location.cells).filter(|it| self.priorities[location.element(*it).word()] < Priority::Borrowed)
            {
                let first = location.element(element).word();
                let cell = first..first + location.stride as usize;
                words[cell.clone()].copy_from_slice(&self.template[cell]);
                if matches!(entry.role, Role::Data | Role::Clock) && !self.new.shape.is_constant[register.index()] {
                    unstarted.push((StateId::new(entry.scope), register, element));
                }
            }
        }
        unstarted.sort_unstable();
        unstarted
    }
}
