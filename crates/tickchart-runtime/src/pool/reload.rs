//! Hot reload.

use rustc_hash::FxHashMap;
use tickchart_program::{Program, StateId};

use super::migrate::{start_variables, version};
use super::{Loaded, Pool};
use crate::host::Context;
use crate::persist::describe::Described;
use crate::persist::mapping::Mapping;
use crate::persist::migration::Migration;
use crate::persist::save::Send;
use crate::persist::states::Images;
use crate::sends::Sends;
use crate::shape::Shape;
use crate::{FloatMode, OutOfMemory, Subscription, Unmapped};

impl Pool {
    /// Swaps the program for another valid one.
    pub fn reload(&mut self, program: Program) -> Result<Vec<Unmapped>, OutOfMemory> {
        let mode = FloatMode::standard();
        let mut loaded = Loaded::new(program, &self.settings, |program, shape| self.subscription_for(program, shape))?;
        let mut storage = loaded.new_storage(self.slot_count())?;
        let Loaded { program, shape, executors, template, row, described, .. } = &mut loaded;
        let (old, new) = (self.loaded.version(), version(program, shape, described));
        let (mapping, mut same) = (Mapping::new(&old.described.schema, &new.described.schema), |entity| entity);
        let mut migration = Migration::new(&mapping, new, template, self.settings.string_capacity, &mut same);
        let mut context = Context { program, host: None, mode: &mode, fuel: self.settings.loop_fuel };
        let mut unfinished = Vec::new();
        for slot in self.host.slots.now.live_slots() {
            row.copy_from_slice(template);
            let carried = migration.carry(&self.values(slot, &[]), row);
            start_variables(&carried, shape, executors, row, &mut context);
            storage.write_row(slot, row);
            // The payloads borrow from the old version, so they go by way of bytes.
            unfinished.push((slot, carried.placement.empty, postcard::to_allocvec(&carried.sends).unwrap_or_default()));
        }
        let is_carried = |register: &usize| {
            mapping.entries.iter().flatten().any(|to| new.described.registers[*to].index() == *register)
        };
        let (needs_seeds, unmapped) = (!shape.generators.iter().all(is_carried), migration.losses.all);

        (self.loaded, self.storage, self.sends) = (loaded, storage, Sends::default());
        self.reloads += 1;
        self.host.link(&self.loaded.program);
        // Their ids are those of the old program.
        self.host.log.discard();
        self.host.log.published.clear();
        for (slot, empty, sends) in unfinished {
            if needs_seeds {
                self.seed_by_order(slot);
            }
            self.finish_migration(slot, &empty, &postcard::from_bytes::<Vec<Send<'_>>>(&sends).unwrap_or_default())?;
        }
        self.record_snapshots(None);
        Ok(unmapped.into_iter().collect())
    }

    fn subscription_for(&self, program: &Program, shape: &Shape) -> Subscription {
        let (mut subscription, old) = (self.loaded.subscription.clone(), &self.program().outline.states);
        if !subscription.states.is_empty() {
            let ids: FxHashMap<&str, usize> = program.outline.states.iter().map(|state| &*state.key).zip(0..).collect();
            let images = Images::new(&self.loaded.version().described.schema, &Described::new(program, shape).schema);
            // A pseudo-state is never active, so it has no image.
            let find = |at: usize| images.states[at].or_else(|| ids.get(&*old[at].key).copied());
            subscription.states =
                subscription.states.iter().filter_map(|it| find(it.index())).map(StateId::new).collect();
            subscription.states.sort_unstable();
            subscription.states.dedup();
        }
        subscription
    }
}
