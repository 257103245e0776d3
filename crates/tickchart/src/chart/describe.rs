//! What a chart consists of.

use tickchart_program::{Enumeration, Function, Signal, State, Transition, Variable};

use super::Chart;
use crate::{Error, FaultId, Program, Result, SignalId, StateId, ValueType, VarId, names};

impl Chart {
    /// The chart's name.
    pub fn name(&self) -> &str {
        self.pool.name()
    }

    /// The program before optimisation, at the precision that it runs with. The ids in events index its tables.
    #[inline]
    pub fn program(&self) -> &Program {
        self.pool.program()
    }

    /// The variables, in order of declaration.
    pub fn variables(&self) -> &[Variable] {
        &self.program().outline.variables
    }

    /// The signals, by [`SignalId`]. One that a reload removed stays, as neither input nor output.
    pub fn signals(&self) -> &[Signal] {
        &self.program().outline.signals
    }

    /// The functions of the host that the chart calls, by [`FunctionId`](crate::FunctionId).
    pub fn functions(&self) -> &[Function] {
        &self.program().functions
    }

    /// The enums.
    pub fn enumerations(&self) -> &[Enumeration] {
        self.program().outline.declared_enumerations()
    }

    /// The transitions, by [`TransitionId`](crate::TransitionId).
    pub fn transitions(&self) -> &[Transition] {
        &self.program().outline.transitions
    }

    /// The states that the author wrote, without the root; each comes before those inside it.
    pub fn states(&self) -> impl Iterator<Item = (StateId, &State)> {
        let states = self.program().outline.states.iter().enumerate().skip(1);
        states.filter(|(_, state)| !state.is_hidden).map(|(index, state)| (StateId::new(index), state))
    }

    /// One of the [`states`](Self::states), or the root.
    pub fn state(&self, id: StateId) -> Result<&State> {
        let state = self.program().outline.states.get(id.index()).filter(|state| !state.is_hidden);
        state.ok_or_else(|| Error::InvalidId(format!("{} is not a state id of this chart", id.0)))
    }

    /// One of the [`signals`](Self::signals).
    pub fn signal(&self, id: SignalId) -> Result<&Signal> {
        self.signals()
            .get(id.index())
            .ok_or_else(|| Error::InvalidId(format!("{} is not a signal id of this chart", id.0)))
    }

    /// The variable that an id stands for, or for a part of.
    pub fn variable(&self, id: VarId) -> Result<&Variable> {
        Ok(&self.variables()[self.variables.look_up(&self.pool, id)?.0.variable])
    }

    /// The type that [`get`](Self::get) gives and [`set`](Self::set) takes.
    pub fn var_type(&self, id: VarId) -> Result<ValueType> {
        Ok(self.variables.part(&self.pool, id)?.access.ty())
    }

    /// Finds a variable (`speed`), an element (`grid[1][2]`), a member (`hit.damage`) or a component (`aim.x`).
    pub fn find_var(&self, name: &str) -> Result<VarId> {
        self.variables.find(&self.pool, name)
    }

    /// Finds a signal. An SCXML chart takes any event: for one that it never mentions, this gives the signal of the
    /// longest prefix that it does, or else [`Signal::ANY`].
    pub fn find_signal(&self, name: &str) -> Result<SignalId> {
        let known = || self.signals().iter().map(|signal| signal.name.as_str());
        let exact = known().position(|known| known == name);
        let is_in_use = |index: &usize| self.signals()[*index].send.is_some() || self.signals()[*index].is_output;
        let renamed =
            || self.signals().iter().position(|signal| signal.former_names.iter().any(|former| former == name));
        let found = exact.filter(is_in_use).or_else(renamed).or_else(|| self.stand_in(name)).or(exact);
        found.map(SignalId::new).ok_or_else(|| names::unknown("signal", name, known()))
    }

    fn stand_in(&self, event: &str) -> Option<usize> {
        let inputs = || self.signals().iter().enumerate().filter(|(_, signal)| signal.send.is_some());
        let (any, _) = inputs().find(|(_, signal)| signal.name == Signal::ANY)?;
        let prefixes = inputs().filter(|(_, signal)| {
            let prefix = signal.name.strip_suffix(".*").unwrap_or(&signal.name);
            event.strip_prefix(prefix).is_some_and(|rest| rest.starts_with('.'))
        });
        let closeness = |name: &str| (name.strip_suffix(".*").unwrap_or(name).len(), name.len());
        Some(prefixes.max_by_key(|(_, signal)| closeness(&signal.name)).map_or(any, |(index, _)| index))
    }

    /// Finds a state by its path, such as `Alive.Patrol`. Where two share a path, its key tells them apart.
    pub fn find_state(&self, name: &str) -> Result<StateId> {
        let mut with_path = self.states().filter(|(_, state)| state.path == name);
        let with_key = || self.states().find(|(_, state)| state.key == name).map(|(id, _)| id);
        match (with_path.next(), with_path.next()) {
            (Some((id, _)), None) => Ok(id),
            (Some((_, first)), Some((_, second))) => with_key().ok_or_else(|| {
                let (first, second) = (&first.key, &second.key);
                Error::UnknownName(format!("several states are called `{name}`; say `{first}` or `{second}`"))
            }),
            (None, _) => with_key()
                .or_else(|| self.renamed_state(name))
                .ok_or_else(|| names::unknown("state", name, self.states().map(|(_, state)| &*state.path))),
        }
    }

    /// The only state that had this path, by its own `@Was`.
    fn renamed_state(&self, path: &str) -> Option<StateId> {
        let (outer, name) = path.rsplit_once('.').unwrap_or(("", path));
        let had_it = |state: &State| {
            let is_beside =
                state.path.strip_suffix(&*state.name).is_some_and(|rest| rest.trim_end_matches('.') == outer);
            state.former_names.iter().any(|former| former == path || former == name && is_beside)
        };
        let mut found = self.states().filter(|(_, state)| had_it(state));
        found.next().filter(|_| found.next().is_none()).map(|(id, _)| id)
    }

    /// A fault as `FILE:LINE:COLUMN: message`.
    pub fn describe_fault(&self, id: FaultId) -> Result<String> {
        let fault = self.program().faults.get(id.index());
        let fault = fault.ok_or_else(|| Error::InvalidId(format!("{} is not a fault id of this chart", id.0)))?;
        let (file, place) = (&self.program().outline.files[fault.location.file.index()], fault.location);
        Ok(format!("{file}:{}:{}: {}", place.line, place.column, fault.message))
    }
}
