//! The ids of variables, and of their elements and components.
//!
//! An array can have millions of elements, so these ids are not listed. Each variable that has parts gets a range of
//! ids, and a part's id follows from its place in the variable.

use super::table::{stale_id, unknown_id};
use super::{Entry, Interface, LookupError, Table, Variable};
use crate::ValueType;

/// A variable of one chart, or an element or component of one. It is never 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VarId(pub u32);

/// The ids below this one are those of whole variables.
const FIRST_PART: u32 = 1 << 30;
pub(super) const COMPONENTS: [&str; 3] = ["x", "y", "z"];

impl VarId {
    pub(super) const fn whole(table_id: u32) -> Self {
        Self(table_id + 1)
    }

    /// For a whole variable, its id in [`Interface::variables`]. That table has no such id for any other.
    #[inline]
    pub const fn table_id(self) -> u32 {
        self.0.wrapping_sub(1)
    }
}

/// What a [`VarId`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    /// The variable's position.
    pub variable: usize,
    /// The element, with the last dimension varying fastest: 0 unless the variable is an array, and `None` for a whole
    /// array.
    pub element: Option<u32>,
    /// The component, for one of a vector's.
    pub component: Option<usize>,
}

/// The ids of the parts of a variable, for one shape that it has had.
#[derive(Clone, Debug)]
struct PartRange {
    first: u32,
    /// The ids from this one to the next range are stale, since a reload has taken their elements away.
    valid_end: u32,
    variable: VarId,
}

#[derive(Clone, Debug)]
pub(super) struct PartIds {
    ranges: Vec<PartRange>,
    next: u32,
}

impl Default for PartIds {
    fn default() -> Self {
        Self { ranges: Vec::new(), next: FIRST_PART }
    }
}

impl PartIds {
    /// Gives a variable new ids for its parts, if it has any.
    pub fn assign(&mut self, variable: &mut Variable) {
        let has_parts = !variable.shape.is_empty() || variable.ty.cells() > 1;
        let end = self.next.checked_add(variable.part_count()).filter(|_| has_parts);
        variable.first_part = end.map(|end| {
            self.ranges.push(PartRange { first: self.next, valid_end: end, variable: variable.id });
            std::mem::replace(&mut self.next, end)
        });
    }

    /// Goes on from the `old` variables to the `new` ones, which have taken over their ids.
    pub fn follow(&mut self, old: &Table<Variable>, new: &mut Table<Variable>) {
        for range in &mut self.ranges {
            let id = range.variable.table_id();
            // An element keeps its meaning if only the first dimension has changed.
            let count = match (old.by_id(id), new.by_id(id)) {
                (Ok(old), Ok(new)) if old.shape.get(1..) == new.shape.get(1..) => new.part_count(),
                _ => 0,
            };
            range.valid_end = range.valid_end.min(range.first.saturating_add(count));
        }
        for variable in new.iter_mut() {
            match old.by_id(variable.id.table_id()) {
                Ok(old) if old.shape == variable.shape => variable.first_part = old.first_part,
                _ => self.assign(variable),
            }
        }
    }
}

impl Variable {
    /// An element has an id of its own, and after it one for each component if it is a vector.
    fn ids_per_element(&self) -> u32 {
        if self.ty.cells() > 1 { 1 + self.ty.cells() as u32 } else { 1 }
    }

    fn part_count(&self) -> u32 {
        self.element_count() as u32 * self.ids_per_element()
    }

    /// The id of an element, or of a component of that. A variable that is no array is its own element 0.
    pub fn part_id(&self, element: u32, component: Option<usize>) -> Result<VarId, LookupError> {
        let is_component = |component: usize| self.ty.cells() > 1 && component < self.ty.cells();
        if element as usize >= self.element_count() || !component.is_none_or(is_component) {
            return Err(LookupError::OutOfRange(format!("`{}` has no such element or component", self.name)));
        }
        if self.shape.is_empty() && component.is_none() {
            return Ok(self.id);
        }
        let first = self.first_part.ok_or(LookupError::OutOfIds)?;
        Ok(VarId(first + element * self.ids_per_element() + component.map_or(0, |index| index as u32 + 1)))
    }

    /// The name that finds an element, or a component of that.
    pub fn part_name(&self, element: u32, component: Option<usize>) -> String {
        let (mut indices, mut rest) = (String::new(), element);
        for size in self.shape.iter().rev() {
            indices.insert_str(0, &format!("[{}]", rest % size));
            rest /= size;
        }
        let component = component.and_then(|index| COMPONENTS.get(index)).map(|name| format!(".{name}"));
        format!("{}{indices}{}", self.name, component.unwrap_or_default())
    }
}

impl Interface {
    /// What an id stands for.
    pub fn part(&self, id: VarId) -> Result<Part, LookupError> {
        if id.0 < FIRST_PART {
            let variable = self.variables.position(id.table_id())?;
            let element = self.variables[variable].shape.is_empty().then_some(0);
            return Ok(Part { variable, element, component: None });
        }
        let PartIds { ranges, next } = &self.parts;
        let before = &ranges[..ranges.partition_point(|range| range.first <= id.0)];
        let range = before.last().filter(|_| id.0 < *next).ok_or_else(|| unknown_id(Variable::KIND))?;
        let position = self.variables.position(range.variable.table_id())?;
        let variable = &self.variables[position];
        if id.0 >= range.valid_end {
            return Err(stale_id(Variable::KIND, &variable.name));
        }
        let (offset, each) = (id.0 - range.first, variable.ids_per_element());
        let component = (offset % each).checked_sub(1).map(|index| index as usize);
        Ok(Part { variable: position, element: Some(offset / each), component })
    }

    /// The type of what an id stands for: a float for a component, and for a whole array the type of its elements.
    pub fn part_type(&self, id: VarId) -> Result<ValueType, LookupError> {
        let part = self.part(id)?;
        Ok(if part.component.is_some() { ValueType::Float } else { self.variables[part.variable].ty })
    }
}
