//! Puts values from outside into rows.

use rustc_hash::FxHashMap;
use tickchart_program::Program;

use super::Refusal;
use crate::Value;
use crate::memory::{Memory, Row};
use crate::shape::{self, Home, Kind};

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
