//! What the registers of an instance mean, in terms that outlast edits to the chart.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tickchart_program::{Enumeration, Program, RegisterId, Role, Type};

use super::Refusal;
use super::bytes::{Reader, Sink};
use crate::Value;
use crate::memory::{Memory, Row};
use crate::shape::{self, Home, Kind, Shape};
use crate::storage::Storage;

const TYPES: [Type; 5] = [Type::Bool, Type::Int, Type::Float, Type::String, Type::Entity];

/// What an int stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    Itself,
    /// One of a region's states, or 0 for none.
    State,
    /// A value of an enum.
    Named,
}

/// The names of an int's values. Many registers may share a long list.
#[derive(Debug, Default)]
pub(crate) struct Names<'a> {
    /// Ascending.
    list: Vec<(i32, &'a str)>,
    numbers: OnceCell<FxHashMap<&'a str, i32>>,
}

impl<'a> Names<'a> {
    fn new(list: Vec<(i32, &'a str)>) -> Rc<Self> {
        Rc::new(Self { list, numbers: OnceCell::new() })
    }

    pub fn name_of(&self, number: i32) -> Option<&'a str> {
        self.list.binary_search_by_key(&number, |(number, _)| *number).ok().map(|index| self.list[index].1)
    }

    pub fn number_of(&self, name: &str) -> Option<i32> {
        self.numbers
            .get_or_init(|| self.list.iter().map(|(number, name)| (*name, *number)).collect())
            .get(name)
            .copied()
    }
}

/// A register, described by names.
#[derive(Clone, Debug)]
pub(crate) struct Entry<'a> {
    pub key: &'a str,
    pub ty: Type,
    pub cells: u32,
    /// Whether the chart's author knows it, so that its loss is worth reporting.
    pub is_declared: bool,
    pub meaning: Meaning,
    pub names: Rc<Names<'a>>,
}

impl<'a> Entry<'a> {
    /// Writes the entry with the names of just these values, and then the values.
    pub fn write(&self, values: &[Option<Value<'_>>], sink: &mut impl Sink) {
        sink.text(self.key);
        sink.number(TYPES.iter().position(|ty| *ty == self.ty).unwrap_or(0) as u64, 1);
        sink.flag(self.is_declared);
        sink.number(self.meaning as u64, 1);
        let numbers = values.iter().filter_map(|value| value.and_then(Value::as_int));
        let mut names: Vec<_> = numbers.filter_map(|number| Some((number, self.names.name_of(number)?))).collect();
        names.sort_unstable();
        names.dedup();
        sink.count(names.len());
        for (number, name) in names {
            sink.value(number.into());
            sink.text(name);
        }
        sink.count(values.len());
        for value in values {
            sink.flag(value.is_some());
            value.inspect(|value| sink.value(*value));
        }
    }

    pub fn read(reader: &mut Reader<'a>) -> Result<(Self, Vec<Option<Value<'a>>>), Refusal> {
        let (key, ty, is_declared) = (reader.text()?, reader.one_of(&TYPES)?, reader.flag()?);
        let meaning = reader.one_of(&[Meaning::Itself, Meaning::State, Meaning::Named])?;
        let names = (0..reader.count()?).map(|_| Ok((reader.number(4)? as i32, reader.text()?)));
        let names = Names::new(names.collect::<Result<_, Refusal>>()?);
        let values = (0..reader.count()?).map(|_| reader.flag()?.then(|| reader.value(ty)).transpose());
        let values = values.collect::<Result<Vec<_>, Refusal>>()?;
        Ok((Self { key, ty, cells: values.len() as u32, is_declared, meaning, names }, values))
    }
}

/// The registers of a loaded program that a save or a reload carries.
pub(crate) struct Schema<'a> {
    pub program: &'a Program,
    pub shape: &'a Shape,
    pub entries: Vec<Entry<'a>>,
    /// For each entry.
    pub registers: Vec<RegisterId>,
    /// For each entry, the register that tells whether the host has overridden it, if it is a parameter.
    pub overrides: Vec<Option<Home>>,
}

impl<'a> Schema<'a> {
    pub fn new(program: &'a Program, shape: &'a Shape) -> Self {
        let outline = &program.outline;
        let mut regions = FxHashMap::default();
        for region in &outline.regions {
            // Nothing may be carried into a pseudo-state, which has no code to enter it or to leave it again.
            let states = region.states.iter().map(|state| &outline.states[state.index()]);
            let states = states.filter(|it| !it.is_connector || !program.routines[it.enter.index()].body.is_empty());
            let names = Names::new(states.map(|state| (state.number, &*state.key)).collect());
            for id in [&region.register].into_iter().chain(&region.history).chain(&region.copies) {
                regions.insert(*id, (region, Rc::clone(&names)));
            }
        }
        let values = |it: &'a Enumeration| Names::new((0..).zip(it.values.iter().map(String::as_str)).collect());
        let (enumerations, nameless): (Vec<_>, _) = (outline.enumerations.iter().map(values).collect(), Rc::default());
        let is_flag = |index: usize| index >= program.registers.len() && shape.homes[index].ty == Type::Bool;
        let registers: Vec<_> =
            shape.persistent.iter().filter(|index| !is_flag(**index)).map(|index| RegisterId::new(*index)).collect();
        let entries = registers.iter().map(|id| {
            let register = shape.register(program, id.index());
            let (meaning, names) = match (regions.get(id), register.enumeration) {
                (Some((_, names)), _) => (Meaning::State, Rc::clone(names)),
                (None, Some(enumeration)) => (Meaning::Named, Rc::clone(&enumerations[enumeration.index()])),
                (None, None) => (Meaning::Itself, Rc::clone(&nameless)),
            };
            let is_declared = id.index() < program.registers.len()
                && match register.role {
                    Role::Data | Role::Parameter | Role::Clock => meaning != Meaning::State,
                    _ => regions.get(id).is_some_and(|(region, _)| region.register == *id),
                };
            Entry { key: &register.key, ty: register.ty, cells: register.cells() as u32, is_declared, meaning, names }
        });
        let overrides = registers.iter().map(|id| shape.overrides.get(id).map(|flag| shape.homes[flag.index()]));
        Self { program, shape, entries: entries.collect(), overrides: overrides.collect(), registers }
    }

    /// A value of an instance; `None` if it is the chart's to decide, as a constant or a parameter's default is.
    #[inline]
    pub fn value(&self, storage: &'a Storage, slot: usize, entry: usize, element: u32) -> Option<Value<'a>> {
        let register = self.registers[entry].index();
        let is_own = match &self.overrides[entry] {
            Some(flag) => storage.load(slot, flag.element(element)) != 0,
            None => !self.shape.is_constant[register],
        };
        is_own
            .then(|| storage.get(slot, &shape::cell_field(&self.shape.homes[register], element), &self.program.strings))
    }
}

/// Puts values from outside into rows.
pub(crate) struct Filler<'a> {
    literals: FxHashMap<&'a str, u32>,
    string_capacity: usize,
}

impl<'a> Filler<'a> {
    pub fn new(program: &'a Program, string_capacity: u32) -> Self {
        let literals = program.strings.iter().map(String::as_str).zip(0..).collect();
        Self { literals, string_capacity: string_capacity as usize }
    }

    /// Stores a value of the register's type, unless the register cannot hold it.
    #[inline]
    pub fn fill(&self, row: &mut Row<'_>, home: &Home, element: u32, value: Value<'_>) -> Result<(), Refusal> {
        match value {
            Value::Int(value) if !home.holds(value) => return Err(Refusal::Damaged),
            Value::String(text) => match self.literals.get(text) {
                Some(id) => row.set_narrow(home.element(element), *id),
                None if home.kind != Kind::Text => {
                    return Err(Refusal::OtherChart(format!("the chart has no string \"{text}\"")));
                }
                None if text.len() > self.string_capacity => return Err(Refusal::StringTooLong(text.len())),
                None => row.set(&shape::cell_field(home, element), value),
            },
            _ => row.set(&shape::cell_field(home, element), value),
        }
        Ok(())
    }
}
