//! Saved games.

use tickchart_program::{Phase, State, StateId};

use super::migrate::{start_variables, version};
use super::{Access, Loaded, Pool};
use crate::host::Context;
use crate::memory::Row;
use crate::persist::losses::{LossAnalysis, Version};
use crate::persist::mapping::Mapping;
use crate::persist::migration::Migration;
use crate::persist::save;
use crate::{EventKind, FloatMode, Refusal, Unmapped, Value};

/// How a save is loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SaveOptions {
    /// Loads it even if an active state or a waiting event has no place. The state's region then starts again, and the
    /// event is dropped.
    pub is_lossy: bool,
    /// Runs no `resume` actions and reports no resumed states, for an actor that the game has not lost sight of.
    pub is_quiet: bool,
}

impl SaveOptions {
    /// The default, but lossy.
    pub const LOSSY: Self = Self { is_lossy: true, is_quiet: false };
    /// The default, but quiet.
    pub const QUIET: Self = Self { is_lossy: false, is_quiet: true };
}

fn check_chart(mapping: &Mapping<'_>, new: Version<'_>) -> Result<(), Refusal> {
    let (saved, own, outline) = (mapping.old.name(), mapping.new.name(), &new.program.outline);
    let advice = match outline.former_name_syntax.replace("{}", saved) {
        line if line.is_empty() || outline.is_named_by_file => String::new(),
        line => format!("; if it was renamed, give it `{line}`"),
    };
    let refusal = || Refusal::OtherChart(format!("the save is of the chart `{saved}`, not of `{own}`{advice}"));
    mapping.is_same_chart().then_some(()).ok_or_else(refusal)
}

impl Pool {
    /// An instance with the schema of its chart. It leaves out the parameters in `omitted`.
    pub fn save(&self, slot: usize, omitted: &[Access]) -> Vec<u8> {
        let _mode = FloatMode::standard();
        save::write(&self.loaded.version().described.schema, &self.values(slot, omitted))
    }

    /// All that a save of `old` could lose here.
    pub fn forecast(&self, old: &Self) -> Result<Vec<Unmapped>, Refusal> {
        let (old, new) = (old.loaded.version(), self.loaded.version());
        let mapping = Mapping::new(&old.described.schema, &new.described.schema);
        check_chart(&mapping, new)?;
        Ok(LossAnalysis::of(&mapping, old, new))
    }

    /// Replaces an instance's values with those of a save. A parameter that the save does not hold gets its value
    /// from `tuned`, unless the instance has not started and so keeps what it was given.
    pub fn load_save(
        &mut self,
        slot: usize,
        bytes: &[u8],
        options: SaveOptions,
        tuned: &[(Access, Value<'_>)],
        remap: &mut dyn FnMut(u64) -> u64,
    ) -> Result<Vec<Unmapped>, Refusal> {
        let (mode, is_new) = (FloatMode::standard(), self.phase(slot) == Phase::Reset);
        let (schema, values) = save::read(bytes)?;
        let Loaded { program, shape, executors, template, row, described, .. } = &mut self.loaded;
        let new = version(program, shape, described);
        let mapping = Mapping::new(&schema, &new.described.schema);
        check_chart(&mapping, new)?;

        row.copy_from_slice(template);
        let kept = shape.generators.iter().chain(shape.parameters.iter().filter(|_| is_new));
        self.storage.read_registers(slot, kept.map(|index| &shape.locations[*index]), row);
        for (access, value) in tuned.iter().filter(|_| !is_new) {
            access.set_in(&mut Row::of(row), *value);
        }
        let mut migration = Migration::new(&mapping, new, template, self.settings.string_capacity, remap);
        let (carried, losses) = (migration.carry(&values, row), migration.losses);
        if !losses.fatal.is_empty() && !options.is_lossy {
            let reasons: Vec<String> = losses.fatal.iter().map(|loss| loss.explain(&program.outline)).collect();
            let message =
                format!("the save does not fit this version of `{}`: {}", mapping.new.name(), reasons.join(". And "));
            return Err(Refusal::NoPlace(losses.all.into_iter().collect(), message));
        }
        start_variables(
            &carried,
            shape,
            executors,
            row,
            &mut Context { program, host: None, mode: &mode, fuel: self.settings.loop_fuel },
        );
        for (signal, cells) in &carried.sends {
            let signal = self.loaded.version().described.signals[*signal];
            let longest = cells.iter().filter_map(|cell| cell.value().as_str()).map(str::len).max().unwrap_or(0);
            self.check_payload(signal, &self.loaded.payload(signal, cells))
                .map_err(|_| Refusal::StringTooLong(longest))?;
        }

        self.storage.write_row(slot, &self.loaded.row);
        if !options.is_quiet && self.phase(slot) == Phase::Running {
            self.resume(slot, &carried.configuration.is_active);
        }
        self.finish_migration(slot, &carried.configuration.empty, &carried.sends)?;
        self.record_snapshots(Some(slot));
        Ok(losses.all.into_iter().collect())
    }

    /// Tells the game of each of these states, outer ones first, and runs its `resume` actions.
    fn resume(&mut self, slot: usize, is_active: &[bool]) {
        self.watching(slot, |pool, mode| {
            for id in (0..is_active.len()).filter(|state| is_active[*state]).map(StateId::new) {
                let State { is_hidden, resume, .. } = pool.program().outline.states[id.index()];
                if pool.loaded.subscription.resumes && id != StateId::ROOT && !is_hidden {
                    pool.report(slot, EventKind::Resumed(id), mode);
                }
                if let Some(routine) = resume {
                    pool.run(routine, slot, mode);
                }
            }
        });
    }
}
