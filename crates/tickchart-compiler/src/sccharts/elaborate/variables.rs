//! Variables and their registers.

use rustc_hash::FxHashSet;
use tickchart_program::{Block, Expr, Identity, Owner, Quantity, Register, RegisterId, Role, StateId, ValueType};

use super::Elaborator;
use crate::sccharts::model::{Subject, SubjectKind};
use crate::{Span, fold};

pub const COMPONENTS: [&str; 3] = ["x", "y", "z"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VariableId(usize);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Data,
    /// The presence of the signal with this index.
    Presence(usize),
    /// A part of the value of the signal with this index.
    Payload(usize),
    /// The memory of `pre`.
    Previous(VariableId),
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub key: String,
    /// Its registers get this once all is known.
    pub identity: Identity,
    pub span: Span,
    pub ty: ValueType,
    pub shape: Vec<u32>,
    pub role: Role,
    pub purpose: Purpose,
    /// The state that starts it.
    pub owner: StateId,
    /// One for each cell of the type.
    pub registers: Vec<RegisterId>,
    pub previous: Option<VariableId>,
    /// Whether it has a constant start value other than zero, which `pre` ignores.
    pub starts_above_zero: bool,
    pub is_read: bool,
    pub is_written: bool,
}

impl Variable {
    /// A single value, still without registers.
    pub fn new(name: &str, key: String, span: Span, ty: ValueType, role: Role, owner: StateId) -> Self {
        let quantity = if role == Role::Clock { Quantity::Time } else { Quantity::Plain };
        Self {
            name: name.to_owned(),
            key,
            identity: Identity { quantity, ..Identity::new(Owner::State(owner), name) },
            span,
            ty,
            shape: Vec::new(),
            role,
            purpose: Purpose::Data,
            owner,
            registers: Vec::new(),
            previous: None,
            starts_above_zero: false,
            is_read: false,
            is_written: false,
        }
    }

    /// Another variable of the same type, shape and owner, still without registers.
    pub fn companion(&self, suffix: &str, role: Role) -> Self {
        let key = format!("{}#{suffix}", self.key);
        let identity = self.identity.with_part(&format!("#{suffix}"));
        Self { shape: self.shape.clone(), identity, ..Self::new(&self.name, key, self.span, self.ty, role, self.owner) }
    }

    pub fn length(&self) -> Option<u32> {
        self.shape.iter().copied().reduce(|length, dimension| length * dimension)
    }

    /// The index of each element, or one `None` for a single value.
    pub fn addresses(&self) -> Vec<Option<Expr>> {
        self.length().map_or(vec![None], |length| (0..length as i32).map(|at| Some(Expr::int(at))).collect())
    }
}

impl Elaborator<'_> {
    pub(super) fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.0]
    }

    pub(super) fn variable_mut(&mut self, id: VariableId) -> &mut Variable {
        &mut self.variables[id.0]
    }

    /// The register of a variable that is no vector.
    pub(super) fn register(&self, id: VariableId) -> RegisterId {
        self.variable(id).registers[0]
    }

    pub(super) fn add_variable(&mut self, mut variable: Variable) -> VariableId {
        self.builder.spend(4 + (variable.name.len() >> 3) + 4 * variable.identity.former_names.len());
        let kind = match variable.purpose {
            Purpose::Presence(_) => SubjectKind::Signal,
            Purpose::Payload(_) => SubjectKind::Payload,
            _ => SubjectKind::Variable,
        };
        for component in &COMPONENTS[..variable.ty.cells()] {
            let suffix = if variable.ty.cells() == 1 { String::new() } else { format!(".{component}") };
            let register = self.builder.register(Register {
                length: variable.length(),
                scope: variable.owner,
                enumeration: if let ValueType::Enum(id) = variable.ty { Some(id) } else { None },
                ..Register::new(format!("{}{suffix}", variable.key), variable.ty.cell_type(), variable.role)
            });
            variable.registers.push(register);
            self.model.names.insert(register, Subject { name: variable.name.clone(), kind });
        }
        self.variables.push(variable);
        VariableId(self.variables.len() - 1)
    }

    pub(super) fn identify_variables(&mut self) {
        let direct: FxHashSet<RegisterId> = self.model.input_signals.iter().copied().collect();
        for variable in self.variables.iter().filter(|variable| variable.role != Role::Temporary) {
            for (register, component) in variable.registers.iter().zip(COMPONENTS) {
                let part = match variable.purpose {
                    // What the host writes has one identity, whether or not the chart then moves it.
                    Purpose::Presence(_) if direct.contains(register) => "#inbox".to_owned(),
                    Purpose::Presence(_) => Identity::PRESENCE.to_owned(),
                    _ if variable.registers.len() > 1 => format!(".{component}"),
                    _ => String::new(),
                };
                let shape = if variable.shape.len() > 1 { variable.shape.clone() } else { Vec::new() };
                *self.builder.identity(*register) = Identity { shape, ..variable.identity.with_part(&part) };
            }
        }
    }

    /// Sets each cell of each element of `to` from `from`, or to zero.
    pub(super) fn copy_all(&mut self, to: VariableId, from: Option<VariableId>) -> Block {
        let (target, mut statements) = (self.variable(to), Vec::new());
        let zero = Expr::Constant(target.ty.cell_type().zero());
        for address in target.addresses().iter().map(Option::as_ref) {
            for (cell, register) in target.registers.iter().enumerate() {
                let value = from.map_or(zero.clone(), |from| fold::read(self.variable(from).registers[cell], address));
                statements.push(fold::write(*register, address, value));
            }
        }
        self.builder.spend(2 * statements.len());
        statements
    }

    /// Has the variable's owner set it to zero on each entry. The root's start at zero anyway.
    pub(super) fn zero_on_entry(&mut self, id: VariableId) {
        let owner = self.variable(id).owner;
        if owner != StateId::ROOT {
            let statements = self.copy_all(id, None);
            self.on_entry(owner, statements);
        }
    }

    /// Adds statements that no other thread can notice to the very start of a state.
    pub(super) fn on_entry(&mut self, state: StateId, statements: Block) {
        self.behaviour(state).clear.extend(statements);
    }
}
