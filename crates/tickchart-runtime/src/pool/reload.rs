//! Saves and hot reload, which both go by names.

use std::mem::{replace, take};

use rustc_hash::FxHashMap;
use tickchart_program::{Phase, Program, RegionId, RegisterId, SignalId, StateId};

use super::executors::Executors;
use super::waiting::Waiting;
use super::{Loaded, Pool};
use crate::host::Context;
use crate::persist::bytes::{Format, Reader, Sink, Writer};
use crate::persist::migration::Migration;
use crate::persist::schema::{Entry, Schema};
use crate::shape::Shape;
use crate::{FloatMode, OutOfMemory, Refusal, Subscription, Unmapped};

/// Gives new variables of active states their initial values, which only entering the state computes. So it enters
/// the state in a copy of the instance, unseen by the host, and takes just those variables from there.
#[derive(Default)]
struct Starter {
    variables: Vec<(StateId, RegisterId)>,
    copy: Vec<u32>,
}

impl Starter {
    fn start(
        &mut self,
        migration: &Migration<'_, '_>,
        shape: &Shape,
        executors: &mut Executors,
        row: &mut [u32],
        context: &mut Context<'_>,
    ) {
        migration.unstarted(&mut self.variables);
        if !self.variables.is_empty() {
            row.clone_into(&mut self.copy);
        }
        for variables in self.variables.chunk_by(|a, b| a.0 == b.0) {
            executors.run_on_row(context.program.outline.states[variables[0].0.index()].enter, &mut self.copy, context);
            for (_, register) in variables {
                let words = shape.homes[register.index()].words();
                row[words.clone()].copy_from_slice(&self.copy[words]);
            }
        }
    }
}

impl Pool {
    /// An instance's values by name.
    pub fn save(&self, slot: usize) -> Vec<u8> {
        let (schema, _mode) = (Schema::new(self.program(), &self.loaded.shape), FloatMode::standard());
        let mut writer = Writer::new(Format::SAVE);
        writer.text(self.name());
        writer.count(schema.entries.len());
        for (index, entry) in schema.entries.iter().enumerate() {
            let values: Vec<_> =
                (0..entry.cells).map(|element| schema.value(&self.storage, slot, index, element)).collect();
            entry.write(&values, &mut writer);
        }
        self.write_waiting(slot, &mut writer);
        writer.finish()
    }

    /// Replaces an instance's values with those of a save.
    pub fn load_save(
        &mut self,
        slot: usize,
        bytes: &[u8],
        remap: &mut dyn FnMut(u64) -> u64,
    ) -> Result<Vec<Unmapped>, Refusal> {
        let (mut reader, mode) = (Reader::new(Format::SAVE, bytes)?, FloatMode::standard());
        let name = reader.text()?;
        if name != self.name() {
            return Err(Refusal::OtherChart(format!("the save is of the chart `{name}`, not of `{}`", self.name())));
        }
        let (entries, values): (Vec<_>, Vec<_>) = reader.list(Entry::read)?.into_iter().unzip();
        let waiting = Waiting::read(&mut reader)?;
        reader.finish()?;

        let Loaded { program, shape, executors, template, row, .. } = &mut self.loaded;
        let (schema, mut regions) = (Schema::new(program, shape), Vec::new());
        let mut migration = Migration::new(&entries, &schema, self.settings.string_capacity);
        row.copy_from_slice(template);
        self.storage.read_registers(slot, shape.generators.iter().map(|index| &shape.homes[*index]), row);
        migration.carry(
            |entry, element| values[entry][element as usize],
            remap,
            row,
            |region| regions.push((slot, region)),
        );
        let mut context = Context { program, host: None, mode: &mode, fuel: self.settings.loop_fuel };
        Starter::default().start(&migration, shape, executors, row, &mut context);
        self.storage.write_row(slot, row);
        let mut unmapped = migration.unmapped();
        unmapped.extend(self.unreceived(&waiting).map(|name| Unmapped::Value(name.to_owned())));
        self.set_waiting(slot, &waiting)?;
        self.enter_regions(&regions);
        self.record_snapshots(Some(slot));
        Ok(unmapped)
    }

    /// Swaps the program for another valid one.
    pub fn reload(&mut self, program: Program) -> Result<Vec<Unmapped>, OutOfMemory> {
        let (subscription, mode) = (self.subscription_for(&program), FloatMode::standard());
        let mut loaded = Loaded::new(program, &self.settings, subscription)?;
        let mut storage = loaded.new_storage(self.slot_count())?;
        let Loaded { program, shape, executors, template, row, .. } = &mut loaded;
        let (old, new) = (Schema::new(self.program(), &self.loaded.shape), Schema::new(program, shape));
        let mut migration = Migration::new(&old.entries, &new, self.settings.string_capacity);
        let (mut starter, mut regions) = (Starter::default(), Vec::new());
        let mut context = Context { program, host: None, mode: &mode, fuel: self.settings.loop_fuel };
        for slot in self.host.slots.now.live_slots() {
            row.copy_from_slice(template);
            let value_of = |entry, element| old.value(&self.storage, slot, entry, element);
            migration.carry(value_of, &mut |entity| entity, row, |region| regions.push((slot, region)));
            starter.start(&migration, shape, executors, row, &mut context);
            storage.write_row(slot, row);
        }
        let needs_seeds = migration.added.iter().any(|register| shape.generators.contains(&register.index()));
        let mut unmapped = migration.unmapped();
        let live = self.host.slots.now.live_slots();
        let sent: Vec<(usize, Vec<SignalId>)> = live.map(|slot| (slot, self.sent_signals(slot).collect())).collect();

        let (old, old_sends) = (replace(&mut self.loaded, loaded), take(&mut self.sends));
        self.storage = storage;
        self.reloads += 1;
        self.host.link(&self.loaded.program);
        // Their ids are those of the old program.
        self.host.log.discard();
        self.host.log.published.clear();
        for (slot, sent) in sent {
            let waiting = Waiting::of(&old.program, &sent, old_sends.backlog(slot));
            unmapped.extend(self.unreceived(&waiting).map(|name| Unmapped::Value(name.to_owned())));
            self.set_waiting(slot, &waiting)?;
        }
        unmapped.dedup();
        for slot in 0..if needs_seeds { self.slot_count() } else { 0 } {
            if self.instance_at(slot).is_some() {
                self.seed_by_order(slot);
            }
        }
        self.enter_regions(&regions);
        self.record_snapshots(None);
        Ok(unmapped)
    }

    fn subscription_for(&self, program: &Program) -> Subscription {
        let (mut subscription, old) = (self.loaded.subscription.clone(), &self.program().outline.states);
        if !subscription.states.is_empty() {
            let ids: FxHashMap<&str, usize> = program.outline.states.iter().map(|state| &*state.key).zip(0..).collect();
            let kept = subscription.states.iter().filter_map(|state| ids.get(&*old[state.index()].key));
            subscription.states = kept.map(|index| StateId::new(*index)).collect();
            subscription.states.sort_unstable();
        }
        subscription
    }

    fn enter_regions(&mut self, regions: &[(usize, RegionId)]) {
        for of_one in regions.chunk_by(|a, b| a.0 == b.0) {
            let slot = of_one[0].0;
            self.watching(slot, |pool, mode| {
                for (_, region) in of_one {
                    pool.enter(slot, pool.program().outline.regions[region.index()].initial, &mut Vec::new(), mode);
                }
            });
            self.set_phase(slot, Phase::Running);
        }
    }
}
