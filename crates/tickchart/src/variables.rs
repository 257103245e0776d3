//! Where in an instance the value for a [`VarId`] lies.

use tickchart_runtime::{Access, Pool};

use crate::{Error, Interface, Result, VarId};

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

impl Part {
    fn new(interface: &Interface, pool: &Pool, variable: usize, element: u32, component: Option<usize>) -> Self {
        let range = interface.variables[variable].range;
        Self { variable, element, component, access: pool.access(variable, element, component), range }
    }

    /// The name that finds it.
    pub fn name(&self, interface: &Interface) -> String {
        interface.variables[self.variable].part_name(self.element, self.component)
    }
}

/// By id, the whole variables that are no arrays. Most reads and writes are of those, and need only this one lookup.
#[derive(Debug)]
pub(crate) struct Variables(Vec<Option<Part>>);

impl Variables {
    pub fn new(interface: &Interface, pool: &Pool) -> Self {
        let plain = |position: Option<usize>| {
            let position = position.filter(|position| interface.variables[*position].shape.is_empty())?;
            Some(Part::new(interface, pool, position, 0, None))
        };
        Self(interface.variables.positions().map(plain).collect())
    }

    #[inline]
    pub fn plain(&self, id: VarId) -> Option<&Part> {
        self.0.get(id.table_id() as usize)?.as_ref()
    }

    /// Any variable that is no array, element or component.
    #[inline]
    pub fn part(&self, interface: &Interface, pool: &Pool, id: VarId) -> Result<Part> {
        self.plain(id).map_or_else(|| look_up(interface, pool, id), |part| Ok(*part))
    }
}

fn look_up(interface: &Interface, pool: &Pool, id: VarId) -> Result<Part> {
    let part = interface.part(id)?;
    let Some(element) = part.element else {
        let variable = &interface.variables[part.variable];
        let (name, first) = (&variable.name, variable.part_name(0, None));
        return Err(Error::WrongType(format!("`{name}` is an array; name one of its elements, such as `{first}`")));
    };
    Ok(Part::new(interface, pool, part.variable, element, part.component))
}
