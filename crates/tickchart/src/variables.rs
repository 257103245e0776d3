//! Gives variables, their elements and their components ids that outlast a reload.

use rustc_hash::{FxHashMap, FxHashSet};
use tickchart_program::{ValueType, Variable};
use tickchart_runtime::{Access, Pool};

use crate::{Error, Result, names};

/// A variable of one chart, or an element or component of one. It is never 0.
///
/// It survives a reload that keeps the variable's type, and its name or a `@Was` for that. Otherwise it goes stale,
/// and is never given to anything else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VarId(pub u32);

/// Ids below this one are whole variables, by position in [`Variables::entries`].
const FIRST_PART: u32 = 1 << 30;
const COMPONENTS: [&str; 3] = ["x", "y", "z"];

/// One value of a variable.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    /// The position in the outline.
    pub variable: usize,
    pub element: u32,
    pub component: Option<usize>,
    pub access: Access,
    pub range: Option<(f64, f64)>,
}

#[derive(Clone, Debug)]
struct Entry {
    name: String,
    /// The first value; `None` once the variable is gone.
    first: Option<Part>,
    is_array: bool,
    /// Its present place in [`Variables::ranges`], if it has parts.
    parts: Option<usize>,
}

/// The ids of the elements and components of a variable, for one shape that it has had.
#[derive(Clone, Debug)]
struct PartRange {
    first: u32,
    end: u32,
    entry: usize,
    shape: Vec<u32>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Variables {
    entries: Vec<Entry>,
    ranges: Vec<PartRange>,
    by_name: FxHashMap<String, usize>,
}

/// Ids for each element: its own, and one for each component of a vector.
fn ids_per_element(ty: ValueType) -> u32 {
    if ty.cells() > 1 { 1 + ty.cells() as u32 } else { 1 }
}

fn part(pool: &Pool, variable: usize, element: u32, component: Option<usize>) -> Part {
    let range = pool.program().outline.variables[variable].range;
    Part { variable, element, component, access: pool.access(variable, element, component), range }
}

impl Variables {
    /// Takes in the variables of a program that was just loaded.
    pub fn update(&mut self, pool: &Pool) {
        let before = std::mem::take(&mut self.by_name);
        let types: Vec<_> = self.entries.iter_mut().map(|entry| Some(entry.first.take()?.access.ty())).collect();
        let names: FxHashSet<&str> = pool.program().outline.variables.iter().map(|it| &*it.name).collect();
        for (index, variable) in pool.program().outline.variables.iter().enumerate() {
            let is_array = !variable.shape.is_empty();
            let is_same = |entry: &usize| {
                let has_same_cells =
                    |ty: ValueType| (ty.cell_type(), ty.cells()) == (variable.ty.cell_type(), variable.ty.cells());
                types[*entry].is_some_and(has_same_cells) && self.entries[*entry].is_array == is_array
            };
            let former_names = pool.program().former_names(variable);
            let is_free = |name: &&String| !names.contains(&***name);
            let mut known = [&variable.name].into_iter().chain(former_names.iter().filter(is_free));
            let known = known.find_map(|name| {
                before.get(name).copied().filter(|it| is_same(it) && self.entries[*it].first.is_none())
            });
            let entry = known.unwrap_or_else(|| {
                self.entries.push(Entry { name: variable.name.clone(), first: None, is_array, parts: None });
                self.entries.len() - 1
            });
            self.entries[entry].first = Some(part(pool, index, 0, None));
            self.entries[entry].name.clone_from(&variable.name);
            self.by_name
                .extend(former_names.iter().filter(is_free).chain([&variable.name]).map(|name| (name.clone(), entry)));
            if is_array || variable.ty.cells() > 1 {
                self.number_parts(entry, variable);
            }
        }
    }

    fn number_parts(&mut self, entry: usize, variable: &Variable) {
        let parts = &mut self.entries[entry].parts;
        if parts.is_some_and(|range| self.ranges[range].shape == variable.shape) {
            return;
        }
        let first = self.ranges.last().map_or(FIRST_PART, |range| range.end);
        let end = first.checked_add(variable.shape.iter().product::<u32>() * ids_per_element(variable.ty));
        *parts = end.map(|end| {
            self.ranges.push(PartRange { first, end, entry, shape: variable.shape.clone() });
            self.ranges.len() - 1
        });
    }

    pub fn find(&self, pool: &Pool, name: &str) -> Result<VarId> {
        if let Some(entry) = self.by_name.get(name) {
            return Ok(VarId(*entry as u32 + 1));
        }
        let variables = &pool.program().outline.variables;
        let unknown = |name: &str| names::unknown("variable", name, variables.iter().map(|known| known.name.as_str()));
        let as_component = name.rsplit_once('.').and_then(|(vector, suffix)| {
            Some((vector, Some(COMPONENTS.iter().position(|component| *component == suffix)?)))
        });
        // `p[1].x` is a member of a record in an array, or a component of a vector in one.
        let found = [(name, None)].into_iter().chain(as_component).find_map(|(name, component)| {
            let (base, indices) = self.split_indices(name)?;
            Some((&self.entries[base], indices, component))
        });
        let (entry, indices, component) = found.ok_or_else(|| unknown(name.split('[').next().unwrap_or(name)))?;
        let variable = &variables[entry.first.ok_or_else(|| unknown(name))?.variable];
        if component.is_some_and(|component| variable.ty.cells() == 1 || component >= variable.ty.cells()) {
            return Err(unknown(name));
        }
        if indices.len() != variable.shape.len() || indices.iter().zip(&variable.shape).any(|(at, size)| at >= size) {
            let sizes: String = variable.shape.iter().map(|size| format!("[{size}]")).collect();
            return Err(Error::OutOfRange(format!("`{name}` is not an element of `{}{sizes}`", variable.name)));
        }
        let element = indices.iter().zip(&variable.shape).fold(0, |element, (at, size)| element * size + at);
        let first = self.ranges[entry.parts.ok_or(Error::OutOfMemory)?].first;
        Ok(VarId(first + element * ids_per_element(variable.ty) + component.map_or(0, |index| index as u32 + 1)))
    }

    /// The entry that `name` starts with, and the indices that it has beyond that entry's own name.
    fn split_indices(&self, name: &str) -> Option<(usize, Vec<u32>)> {
        let (mut base, mut indices) = (name.to_owned(), Vec::new());
        while indices.len() <= tickchart_program::limits::DIMENSIONS {
            if let Some(entry) = self.by_name.get(&base) {
                return Some((*entry, indices));
            }
            let (open, close) = (base.rfind('[')?, base.rfind(']')?);
            indices.insert(0, base.get(open + 1..close)?.trim().parse().ok()?);
            base.replace_range(open..=close, "");
        }
        None
    }

    /// A whole variable that is no array: the common case, which needs no search.
    #[inline]
    pub fn plain(&self, id: VarId) -> Option<&Part> {
        self.entries.get((id.0 as usize).wrapping_sub(1)).filter(|entry| !entry.is_array)?.first.as_ref()
    }

    /// What an id stands for, and whether that is a whole array, of which the part is the first element.
    pub fn look_up(&self, pool: &Pool, id: VarId) -> Result<(Part, bool)> {
        let stale = |entry: &Entry| {
            Error::InvalidId(format!("a reload removed or changed `{}`, so this id of it is stale", entry.name))
        };
        if let Some(entry) = self.entries.get((id.0 as usize).wrapping_sub(1)) {
            return Ok((entry.first.ok_or_else(|| stale(entry))?, entry.is_array));
        }
        let range = self.ranges.get(self.ranges.partition_point(|range| range.end <= id.0));
        let range = range.filter(|range| range.first <= id.0);
        let range = range.ok_or_else(|| Error::InvalidId(format!("{} is not a variable id of this chart", id.0)))?;
        let entry = &self.entries[range.entry];
        let index = entry.first.ok_or_else(|| stale(entry))?.variable;
        let variable = &pool.program().outline.variables[index];
        let (offset, each) = (id.0 - range.first, ids_per_element(variable.ty));
        // An element keeps its meaning if only the first dimension changed.
        if range.shape.get(1..) != variable.shape.get(1..) || offset / each >= variable.shape.iter().product() {
            return Err(stale(entry));
        }
        Ok((part(pool, index, offset / each, (offset % each).checked_sub(1).map(|index| index as usize)), false))
    }

    #[inline]
    pub fn part(&self, pool: &Pool, id: VarId) -> Result<Part> {
        if let Some(part) = self.plain(id) {
            return Ok(*part);
        }
        let (part, is_array) = self.look_up(pool, id)?;
        if is_array {
            let (name, first) = (&pool.program().outline.variables[part.variable].name, part.name(pool));
            return Err(Error::WrongType(format!("`{name}` is an array; name one of its elements, such as `{first}`")));
        }
        Ok(part)
    }
}

impl Part {
    /// The name that finds it.
    pub fn name(&self, pool: &Pool) -> String {
        let variable = &pool.program().outline.variables[self.variable];
        let (mut suffix, mut rest) = (String::new(), self.element);
        for size in variable.shape.iter().rev() {
            suffix.insert_str(0, &format!("[{}]", rest % size));
            rest /= size;
        }
        let component = self.component.map(|index| format!(".{}", COMPONENTS[index])).unwrap_or_default();
        format!("{}{suffix}{component}", variable.name)
    }
}
