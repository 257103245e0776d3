//! Moves many variables at once between the instances and an array of the host's structs.

use tickchart_runtime::Fields;

use super::Chart;
use super::control::checked_time;
use crate::variables::Part;
use crate::{Direction, Element, Error, HostBytes, HostBytesMut, Result, VarId, VariableKind};

/// Where a variable lies in a struct of the host. The components of a vector follow each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// The variable.
    pub var: VarId,
    /// Which way it goes.
    pub direction: Direction,
    /// The form of each number. Converting truncates and saturates, and takes NaN to 0.
    pub element: Element,
    /// Bytes from the start of the struct.
    pub offset: usize,
}

/// The struct that a chart is bound to.
#[derive(Debug, Default)]
pub(super) struct BoundFields {
    declared: Vec<Field>,
    size: usize,
    /// `None` from a reload until the next use.
    pub resolved: Option<Fields>,
}

impl Chart {
    /// Says where variables lie in the host's struct of `size` bytes, in place of any earlier answer. The host has an
    /// array of those, with one for each slot.
    ///
    /// The fields outlast a reload. If that makes a variable stale, moving them is an error until they are bound again.
    pub fn bind_fields(&mut self, fields: &[Field], size: usize) -> Result<()> {
        let resolved = Some(self.resolve(fields, size)?);
        self.fields = BoundFields { declared: fields.to_vec(), size, resolved };
        Ok(())
    }

    /// The size that was given to [`bind_fields`](Self::bind_fields); 0 before.
    pub fn struct_size(&self) -> usize {
        self.fields.size
    }

    /// Writes the bound inputs of the first slots, from a struct for each. Empty slots are skipped.
    pub fn write_fields(&mut self, structs: &[u8]) -> Result<()> {
        self.write_fields_raw(structs.into())
    }

    /// Like [`write_fields`](Self::write_fields), from memory that cannot be a slice of bytes.
    pub fn write_fields_raw(&mut self, structs: HostBytes<'_>) -> Result<()> {
        let count = self.prepare_fields(structs)?;
        self.fields.resolved.iter().for_each(|fields| self.pool.write_fields(fields, count, structs));
        for index in (0..self.fields.declared.len()).filter(|_| count > 0) {
            let Field { var, direction, .. } = self.fields.declared[index];
            if direction == Direction::Input && self.pool.recorded_slots().len() > 0 {
                self.record_inputs(&self.input(var)?, 0..count);
            }
        }
        Ok(())
    }

    /// Reads the bound outputs of the first slots, into a struct for each. Empty slots read as zero.
    pub fn read_fields(&mut self, structs: &mut [u8]) -> Result<()> {
        self.read_fields_raw(structs.into())
    }

    /// Like [`read_fields`](Self::read_fields), into memory that cannot be a slice of bytes.
    pub fn read_fields_raw(&mut self, structs: HostBytesMut<'_>) -> Result<()> {
        let count = self.prepare_fields(structs.into())?;
        Ok(self.fields.resolved.iter_mut().try_for_each(|fields| self.pool.read_fields(fields, count, structs))?)
    }

    /// Does [`write_fields`](Self::write_fields), [`tick_all`](Self::tick_all) and [`read_fields`](Self::read_fields)
    /// in one pass over the structs, which is faster. There must be one for every slot.
    pub fn tick_fields(&mut self, delta_time: f64, structs: &mut [u8]) -> Result<()> {
        self.tick_fields_raw(delta_time, structs.into())
    }

    /// Like [`tick_fields`](Self::tick_fields), with memory that cannot be a slice of bytes. Bound functions may use
    /// the structs: all inputs are taken before the first is called, and no output is given until the last returns.
    pub fn tick_fields_raw(&mut self, delta_time: f64, structs: HostBytesMut<'_>) -> Result<()> {
        self.check_bindings()?;
        let (delta_time, count) = (checked_time("delta time", delta_time)?, self.prepare_fields(structs.into())?);
        let (Some(fields), slots) = (&mut self.fields.resolved, self.pool.slot_count()) else { return Ok(()) };
        if count < slots {
            return Err(Error::InvalidArgument(format!("{count} structs are too few for the chart's {slots} slots")));
        }
        if self.pool.recorded_slots().len() == 0 {
            self.pool.tick_fields(fields, delta_time, structs)?;
            self.answer_debugger();
            return Ok(());
        }
        self.pool.reserve_deliveries(fields, count, structs.into())?;
        self.write_fields_raw(structs.into())?;
        self.pool.tick_all(delta_time);
        self.answer_debugger();
        self.read_fields_raw(structs)
    }

    /// Resolves the fields if need be, and counts the structs that have a slot.
    fn prepare_fields(&mut self, structs: HostBytes<'_>) -> Result<usize> {
        let (size, length) = (self.fields.size, structs.length());
        if size == 0 {
            return Err(Error::InvalidArgument("no fields are bound".to_owned()));
        }
        if length % size != 0 {
            return Err(Error::InvalidArgument(format!("{length} bytes are no whole number of structs of {size}")));
        }
        if self.fields.resolved.is_none() {
            self.fields.resolved = Some(self.resolve(&self.fields.declared, size)?);
        }
        Ok((length / size).min(self.pool.slot_count()))
    }

    fn resolve(&self, declared: &[Field], size: usize) -> Result<Fields> {
        if size == 0 {
            return Err(Error::InvalidArgument("a struct cannot have 0 bytes".to_owned()));
        }
        let mut placed = Vec::new();
        for field in declared {
            let part = self.bindable(field)?;
            let end = field.offset.saturating_add(part.access.ty().cells() * field.element.size());
            if end > size {
                let (name, offset) = (part.name(&self.interface), field.offset);
                return Err(Error::OutOfRange(format!(
                    "`{name}` at byte {offset} does not fit a struct of {size} bytes"
                )));
            }
            placed.push((field, field.offset..end, part));
        }
        let (taken, given): (Vec<_>, Vec<_>) =
            placed.iter().partition(|(field, ..)| field.direction == Direction::Input);
        let mut fields = Fields::new(&self.pool, size);
        for (field, bytes, part) in &placed {
            // The host writes its inputs, so an output in the same bytes need not be what was last put there.
            let is_overwritten = field.direction == Direction::ChangedOutput
                && taken.iter().any(|(_, input, _)| input.start < bytes.end && bytes.start < input.end);
            let direction = if is_overwritten { Direction::Output } else { field.direction };
            fields.add(&part.access, direction, field.element, field.offset);
        }
        let mut written: Vec<_> = given.into_iter().map(|(_, bytes, part)| (bytes, part)).collect();
        written.sort_by_key(|(bytes, _)| bytes.start);
        if let Some([(_, first), (_, second)]) = written.array_windows().find(|[a, b]| a.0.end > b.0.start) {
            let (first, second) = (first.name(&self.interface), second.name(&self.interface));
            return Err(Error::InvalidArgument(format!("the outputs `{first}` and `{second}` overlap in the struct")));
        }
        Ok(fields)
    }

    fn bindable(&self, field: &Field) -> Result<Part> {
        let is_input = field.direction == Direction::Input;
        let part = if is_input { self.input(field.var)? } else { self.part(field.var)? };
        self.check_element(&part, field.element)?;
        if is_input && self.variables()[part.variable].kind == VariableKind::Parameter {
            let name = part.name(&self.interface);
            return Err(Error::InvalidArgument(format!("`{name}` is a parameter; set it once, without a field")));
        }
        Ok(part)
    }
}
