//! Carries values by name into the rows of another version of a chart.

use std::collections::BTreeSet;
use std::fmt;

use rustc_hash::FxHashMap;
use tickchart_program::{Phase, RegionId, RegisterId, Role, StateId};

use super::schema::{Entry, Filler, Meaning, Names, Schema};
use crate::Value;
use crate::memory::{Memory, Read, Row};
use crate::shape::Home;

/// Something in a save, or in an instance before a reload, that the chart has no place for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Unmapped {
    /// An active state, by its key. Its region goes to its initial state.
    State(String),
    /// A variable, by its key, that is gone or has another type.
    Variable(String),
    /// A value that its variable can no longer hold, by the variable's key. It starts afresh.
    Value(String),
}

impl fmt::Display for Unmapped {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::State(key) => write!(formatter, "the state `{key}` is gone"),
            Self::Variable(key) => write!(formatter, "the variable `{key}` is gone, or has another type"),
            Self::Value(key) => write!(formatter, "`{key}` can no longer hold the value that it had"),
        }
    }
}

/// Where one old entry goes.
struct Route<'a> {
    register: RegisterId,
    home: Home,
    overridden: Option<Home>,
    range: Option<(f64, f64)>,
    /// For ints that stand for names: the new names, and the new value of each old one seen so far.
    names: Option<&'a Names<'a>>,
    renumbered: FxHashMap<i32, Option<i32>>,
    is_game_object: bool,
}

pub(crate) struct Migration<'a, 'o> {
    old: &'a [Entry<'o>],
    new: &'a Schema<'a>,
    filler: Filler<'a>,
    routes: Vec<Option<Route<'a>>>,
    /// For each new register, whether the present instance has no value for it that it should have.
    is_missing: Vec<bool>,
    /// Those that are missing in the present instance alone.
    lost: Vec<RegisterId>,
    /// The registers that no instance has a value for.
    pub added: Vec<RegisterId>,
    /// By entry and, for a state, number.
    unmapped: BTreeSet<(usize, Option<i32>)>,
    is_active: Vec<bool>,
}

impl<'a, 'o> Migration<'a, 'o> {
    pub fn new(old: &'a [Entry<'o>], new: &'a Schema<'a>, string_capacity: u32) -> Self {
        let program = new.program;
        let by_key: FxHashMap<&str, usize> = new.entries.iter().map(|entry| entry.key).zip(0..).collect();
        let mut ranges = FxHashMap::default();
        for variable in &program.outline.variables {
            ranges.extend(variable.registers.iter().filter_map(|register| Some((*register, variable.range?))));
        }
        let mut is_missing = vec![true; new.shape.homes.len()];
        let route = |entry: &Entry<'_>| {
            let index = *by_key.get(entry.key)?;
            let (target, register) = (&new.entries[index], new.registers[index]);
            if target.ty != entry.ty || (target.meaning == Meaning::State) != (entry.meaning == Meaning::State) {
                return None;
            }
            is_missing[register.index()] = false;
            let is_named = entry.meaning == target.meaning && entry.meaning != Meaning::Itself;
            Some(Route {
                register,
                home: new.shape.homes[register.index()],
                overridden: new.overrides[index],
                range: ranges.get(&register).copied(),
                names: is_named.then_some(&*target.names),
                renumbered: FxHashMap::default(),
                is_game_object: program.registers.get(register.index()).is_some_and(|it| it.role != Role::Random),
            })
        };
        let routes = old.iter().map(route).collect();
        Self {
            old,
            new,
            filler: Filler::new(program, string_capacity),
            routes,
            added: new.registers.iter().copied().filter(|register| is_missing[register.index()]).collect(),
            is_missing,
            lost: Vec::new(),
            unmapped: BTreeSet::new(),
            is_active: vec![false; program.outline.states.len()],
        }
    }

    /// Writes one instance's values over a row of reset values, and lists the regions that must be entered.
    pub fn carry<'v>(
        &mut self,
        value_of: impl Fn(usize, u32) -> Option<Value<'v>>,
        remap: &mut dyn FnMut(u64) -> u64,
        words: &mut [u32],
        mut must_enter: impl FnMut(RegionId),
    ) {
        let mut row = Row::of(words);
        self.lost.drain(..).for_each(|register| self.is_missing[register.index()] = false);
        for (index, (entry, route)) in self.old.iter().zip(&mut self.routes).enumerate() {
            for element in 0..entry.cells {
                let Some(mut value) = value_of(index, element) else { continue };
                let state = value.as_int().filter(|_| entry.meaning == Meaning::State);
                if let Some(route) = route.as_mut().filter(|route| element < route.home.cells) {
                    if let Value::Entity(entity @ 1..) = value
                        && route.is_game_object
                    {
                        value = Value::Entity(remap(entity));
                    }
                    let new = route.translate(entry, value);
                    if new.is_some_and(|new| self.filler.fill(&mut row, &route.home, element, new).is_ok()) {
                        route.overridden.inspect(|flag| row.store(flag.element(element), 1));
                        continue;
                    }
                    if entry.cells == 1 {
                        self.is_missing[route.register.index()] = true;
                        self.lost.push(route.register);
                    }
                }
                if entry.is_declared && state != Some(0) {
                    self.unmapped.insert((index, state));
                }
            }
        }
        self.settle(&mut row, &mut must_enter);
    }

    /// Clears the regions of states that are not active.
    fn settle(&mut self, row: &mut Row<'_>, must_enter: &mut impl FnMut(RegionId)) {
        let (outline, shape) = (&self.new.program.outline, self.new.shape);
        let phase = row.narrow(shape.address(outline.phase));
        self.is_active[0] = phase == Phase::Running as u32 || phase == Phase::Finished as u32;
        for (index, state) in outline.states.iter().enumerate() {
            if let Some(region) = state.parent {
                let register = outline.regions[region.index()].register;
                self.is_active[index] = row.narrow(shape.address(register)) == state.number as u32;
            }
            for region in &state.regions {
                let register = outline.regions[region.index()].register;
                let is_missing = self.is_missing[register.index()];
                if is_missing || !self.is_active[index] {
                    row.set_narrow(shape.address(register), 0);
                }
                if is_missing && self.is_active[index] {
                    must_enter(*region);
                }
            }
        }
    }

    /// The variables of active states that the last instance carried has no value for, each after its state.
    pub fn unstarted(&self, list: &mut Vec<(StateId, RegisterId)>) {
        let registers = self.added.iter().chain(&self.lost);
        let declared = registers.filter_map(|id| Some((*id, self.new.program.registers.get(id.index())?)));
        list.clear();
        list.extend(declared.filter_map(|(id, register)| {
            let needs_start =
                matches!(register.role, Role::Data | Role::Clock) && self.is_active[register.scope.index()];
            needs_start.then_some((register.scope, id))
        }));
        list.sort_unstable();
    }

    pub fn unmapped(&self) -> Vec<Unmapped> {
        let describe = |(index, state): &(usize, Option<i32>)| {
            let entry = &self.old[*index];
            match (state, &self.routes[*index]) {
                (Some(number), _) => Unmapped::State(entry.names.name_of(*number).unwrap_or(entry.key).to_owned()),
                (None, None) => Unmapped::Variable(entry.key.to_owned()),
                (None, Some(_)) => Unmapped::Value(entry.key.to_owned()),
            }
        };
        self.unmapped.iter().map(describe).collect()
    }
}

impl Route<'_> {
    #[inline]
    fn translate<'v>(&mut self, entry: &Entry<'_>, value: Value<'v>) -> Option<Value<'v>> {
        let value = match (value, self.names) {
            (Value::Int(old), Some(names)) => Value::Int(
                (*self.renumbered.entry(old).or_insert_with(|| {
                    match entry.names.name_of(old) {
                        Some(name) => names.number_of(name),
                        // No state, or an int that is none of its enum's values.
                        None => (old == 0 || entry.meaning == Meaning::Named).then_some(old),
                    }
                }))?,
            ),
            _ => value,
        };
        let is_outside = |(least, greatest): (f64, f64)| match value {
            Value::Int(number) => !(least..=greatest).contains(&number.into()),
            // A single-precision chart has rounded the value, so the ends are compared at that precision too.
            Value::Float(number) => {
                !(least..=greatest).contains(&number)
                    && ![least, greatest].iter().any(|end| f64::from(*end as f32) == number)
            }
            _ => false,
        };
        (!self.range.is_some_and(is_outside)).then_some(value)
    }
}
