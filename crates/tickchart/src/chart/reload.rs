//! Hot reload.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use tickchart_program::{Block, Signal, Stmt};

use super::Chart;
use super::load::Built;
use crate::{Program, Result, SignalId, Unmapped, VarId, VariableKind};

impl Chart {
    /// Swaps in another version of the chart under the live instances, and lists what it has no place for. If that
    /// version does not load, the old one goes on.
    ///
    /// States and values carry over as in a [lossy](crate::SaveOptions::LOSSY) load of a save, but no `resume` actions
    /// run. A parameter takes its new default unless the host has set it.
    ///
    /// Instances, [`VarId`]s, [`SignalId`]s, bindings and the subscription stay valid. Look up other ids again.
    /// Events and checkpoints from before are dropped.
    pub fn reload_file(&mut self, path: impl AsRef<Path>) -> Result<Vec<Unmapped>> {
        self.reload(Built::from_file(path.as_ref(), &self.options)?)
    }

    /// Like [`reload_file`](Self::reload_file), as [`load_memory`](Self::load_memory) loads.
    pub fn reload_memory(&mut self, name: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<Unmapped>> {
        self.reload(Built::from_memory(name, bytes.as_ref(), &self.options)?)
    }

    /// Like [`reload_file`](Self::reload_file), as [`load_with`](Self::load_with) loads.
    #[cfg(feature = "compiler")]
    pub fn reload_with(
        &mut self,
        name: &str,
        bytes: impl AsRef<[u8]>,
        resolver: &mut dyn crate::Resolver,
    ) -> Result<Vec<Unmapped>> {
        self.reload(Built::with(name, bytes.as_ref(), &self.options, resolver)?)
    }

    /// Like [`reload_file`](Self::reload_file), with a program.
    pub fn reload_program(&mut self, program: Program) -> Result<Vec<Unmapped>> {
        self.reload(Built::from_program(program)?)
    }

    fn reload(&mut self, mut built: Built) -> Result<Vec<Unmapped>> {
        keep_signal_ids(self.signals(), &mut built.program);
        self.leave_debugger();
        let unmapped = self.pool.reload(built.program)?;
        self.variables.update(&self.pool);
        self.fields.resolved = None;
        self.pool.relink_inputs(|pool, key| {
            let part = self.variables.part(pool, VarId(key)).ok()?;
            let is_parameter = pool.program().outline.variables[part.variable].kind == VariableKind::Parameter;
            (part.access.is_input() && !is_parameter).then_some(part.access)
        });
        #[cfg(feature = "compiler")]
        {
            self.warnings = built.warnings;
        }
        Ok(unmapped)
    }
}

/// Reorders the signals of `program` so that each name has the id that it has in `old`. One that is gone keeps its
/// place as neither input nor output.
fn keep_signal_ids(old: &[Signal], program: &mut Program) {
    let old_ids: FxHashMap<&str, usize> = old.iter().map(|signal| &*signal.name).zip(0..).collect();
    let gone = |signal: &Signal| Signal { name: signal.name.clone(), ..Signal::default() };
    let signals = &mut program.outline.signals;
    let names: FxHashSet<String> = signals.iter().map(|signal| signal.name.clone()).collect();
    let (mut ids, mut taken) = (Vec::new(), FxHashSet::default());
    for signal in std::mem::replace(signals, old.iter().map(gone).collect()) {
        let former =
            || signal.former_names.iter().filter(|name| !names.contains(*name)).find_map(|name| old_ids.get(&**name));
        let id =
            old_ids.get(&*signal.name).or_else(former).copied().filter(|id| taken.insert(*id)).unwrap_or(signals.len());
        ids.push(SignalId::new(id));
        match signals.get_mut(id) {
            Some(place) => *place = signal,
            None => signals.push(signal),
        }
    }
    program.routines.iter_mut().for_each(|routine| renumber(&mut routine.body, &ids));
}

fn renumber(block: &mut Block, ids: &[SignalId]) {
    for statement in block {
        if let Stmt::Emit(signal, _) = statement {
            *signal = ids[signal.index()];
        }
        statement.blocks_mut().for_each(|inner| renumber(inner, ids));
    }
}
