//! Puts values from outside into rows.

use rustc_hash::FxHashMap;
use tickchart_program::Program;

use super::Refusal;
use crate::Value;
use crate::memory::{Memory, Row};
use crate::plan::{self, Kind, Location};

pub(crate) struct RowWriter<'a> {
    literals: FxHashMap<&'a str, u32>,
    string_capacity: usize,
}

impl<'a> RowWriter<'a> {
    pub fn new(program: &'a Program, string_capacity: u32) -> Self {
        let literals = program.strings.iter().map(String::as_str).zip(0..).collect();
        Self { literals, string_capacity: string_capacity as usize }
    }

    /// Stores a value of the register's type, unless the register cannot hold it.
    #[inline]
    pub fn write(&self, row: &mut Row<'_>, location: &Location, element: u32, value: Value<'_>) -> Result<(), Refusal> {
        match value {
            Value::Int(value) if !location.holds(value) => return Err(Refusal::Damaged),
            Value::String(text) => match self.literals.get(text) {
                Some(id) => row.set_narrow(location.element(element), *id),
                None if location.kind != Kind::Text => {
                    return Err(Refusal::OtherChart(format!("the chart has no string \"{text}\"")));
                }
                None if text.len() > self.string_capacity => return Err(Refusal::StringTooLong(text.len())),
                None => row.set(&plan::cell_field(location, element), value),
            },
            _ => row.set(&plan::cell_field(location, element), value),
        }
        Ok(())
    }
}
