//! Many instances with no node each.

use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use godot::meta::PackedElement;
use godot::prelude::*;

use crate::abi::{Error, Instance, Number, Result, Type, c};
use crate::chart::TickchartChart;
use crate::convert::{self, Optional};
use crate::pool::{Pool, STATE_EVENTS};
use crate::{batch, debugger, delivery, report};

/// Runs a [TickchartChart] for thousands of actors, with no node for each.
///
/// An instance is known by its slot, which is its index in the packed arrays. In each frame, call
/// [method write_inputs], [method tick] and [method read_outputs].
#[derive(GodotClass)]
#[class(init, base = RefCounted)]
pub struct TickchartCrowd {
    /// The chart to run. Assigning another one destroys all instances.
    #[var(set = set_chart)]
    chart: Option<Gd<TickchartChart>>,
    /// The object whose methods the chart calls. Each gets the slot before its own arguments. It is not kept alive.
    #[var(get = get_target, set = set_target)]
    target: PhantomVar<Option<Gd<Object>>>,
    /// Which signals the crowd sends, as a sum of the `SIGNALS_` constants. None at first, since each costs a call.
    #[var(set = set_subscription)]
    subscription: u32,
    target_id: u64,
    pool: Option<Arc<Pool>>,
    base: Base<RefCounted>,
}

/// Works on the pool without keeping the crowd borrowed, since a script that it calls may use the crowd.
fn with<T>(this: &Gd<TickchartCrowd>, subject: impl Hash, work: impl FnOnce(&Arc<Pool>) -> Result<T>) -> Option<T> {
    let (pool, has_chart) = {
        let crowd = this.bind();
        (crowd.pool.clone(), crowd.chart.is_some())
    };
    match pool {
        Some(pool) => pool.attempt(subject, work(&pool)),
        None if has_chart => None,
        None => {
            report::once("", "crowd", Err(Error::new(c::TICKCHART_INVALID_CHART, "this TickchartCrowd has no chart")))
        }
    }
}

fn out_of_range(message: String) -> Error {
    Error::new(c::TICKCHART_OUT_OF_RANGE, message)
}

fn index(number: i64) -> Result<u32> {
    u32::try_from(number).map_err(|_| out_of_range(format!("{number} is not a slot, a count or a checkpoint's number")))
}

fn at(pool: &Pool, slot: i64) -> Result<Instance> {
    let instance = pool.chart.instance_at(index(slot)?)?;
    if instance == Instance::NONE { Err(out_of_range(format!("slot {slot} is empty"))) } else { Ok(instance) }
}

fn instances(pool: &Pool) -> Result<Vec<(u32, Instance)>> {
    let all = (0..pool.chart.slot_count()?).map(|slot| Ok((slot, pool.chart.instance_at(slot)?)));
    all.filter(|found| !matches!(found, Ok((_, Instance::NONE)))).collect()
}

fn write<T: Number + PackedElement>(pool: &Pool, var: u32, first_slot: u32, values: &Variant) -> Result
where
    PackedArray<T>: FromGodot,
{
    pool.chart.write_inputs(var, first_slot, values.to::<PackedArray<T>>().as_slice())
}

fn read<T: Number + PackedElement>(pool: &Pool, var: u32) -> Result<PackedArray<T>> {
    let mut values = PackedArray::<T>::new();
    values.resize(pool.chart.slot_count()? as usize);
    pool.chart.read_outputs(var, values.as_mut_slice())?;
    Ok(values)
}

fn write_any(pool: &Pool, name: &StringName, first_slot: u32, values: &Variant) -> Result {
    let var = pool.find_var(name)?;
    let written = match values.get_type() {
        VariantType::PACKED_BYTE_ARRAY => write::<u8>(pool, var, first_slot, values),
        VariantType::PACKED_INT32_ARRAY => write::<i32>(pool, var, first_slot, values),
        VariantType::PACKED_INT64_ARRAY if pool.chart.var_type(var)?.0 == Type::Entity => {
            write::<i64>(pool, var, first_slot, values)
        }
        VariantType::PACKED_FLOAT32_ARRAY => write::<f32>(pool, var, first_slot, values),
        VariantType::PACKED_FLOAT64_ARRAY => write::<f64>(pool, var, first_slot, values),
        VariantType::PACKED_VECTOR2_ARRAY => write::<Vector2>(pool, var, first_slot, values),
        VariantType::PACKED_VECTOR3_ARRAY => write::<Vector3>(pool, var, first_slot, values),
        other => {
            let Some(items) = convert::items(values) else {
                return Err(
                    Error::wrong_type(format!("expected an array, but got {}", convert::type_name(other))).about(name)
                );
            };
            let kind = pool.chart.var_kind(var)?;
            let values = items.iter().map(|item| convert::to_value(item, &kind)).collect::<Result<Vec<_>>>();
            let (values, count) = (values.map_err(|error| error.about(name))?, pool.chart.slot_count()?);
            if first_slot as usize + values.len() > count as usize {
                return Err(out_of_range(format!("the array ends beyond the crowd's {count} slots")).about(name));
            }
            values.iter().zip(first_slot..).try_for_each(|(value, slot)| match pool.chart.instance_at(slot)? {
                Instance::NONE => Ok(()),
                instance => instance.set(var, value),
            })
        }
    };
    written.map_err(|error| error.about(name))
}

fn read_any(pool: &Pool, name: &StringName) -> Result<Variant> {
    let var = pool.find_var(name)?;
    Ok(match pool.chart.var_type(var)?.0 {
        Type::Bool => read::<u8>(pool, var)?.to_variant(),
        Type::Int => read::<i32>(pool, var)?.to_variant(),
        Type::Float if pool.model().has_single_precision => read::<f32>(pool, var)?.to_variant(),
        Type::Float => read::<f64>(pool, var)?.to_variant(),
        Type::Entity => read::<i64>(pool, var)?.to_variant(),
        Type::Vec2 => read::<Vector2>(pool, var)?.to_variant(),
        Type::Vec3 => read::<Vector3>(pool, var)?.to_variant(),
        Type::String => {
            let mut texts = PackedStringArray::new();
            texts.resize(pool.chart.slot_count()? as usize);
            for (slot, instance) in instances(pool)? {
                texts[slot as usize] = convert::to_variant(&instance.get(var)?).stringify();
            }
            texts.to_variant()
        }
    })
}

impl TickchartCrowd {
    fn configure(&self) {
        let Some(pool) = &self.pool else { return };
        pool.crowd_target.store(self.target_id, Ordering::Relaxed);
        let wanted = [
            (Self::SIGNALS_STATES, STATE_EVENTS),
            (Self::SIGNALS_EMITTED, c::TICKCHART_EVENT_EMITTED),
            (Self::SIGNALS_OUTPUTS, c::TICKCHART_EVENT_CHANGED),
        ];
        let kinds: u32 = wanted.iter().filter(|(flag, _)| self.subscription & flag != 0).map(|(_, kinds)| kinds).sum();
        pool.attempt("subscription", pool.chart.subscribe(c::TICKCHART_EVENT_CALL | kinds));
    }
}

#[godot_api]
impl TickchartCrowd {
    /// Send [signal state_entered], [signal state_exited], [signal connector_passed] and [signal finished].
    #[constant]
    const SIGNALS_STATES: u32 = 1;
    /// Send [signal emitted].
    #[constant]
    const SIGNALS_EMITTED: u32 = 2;
    /// Send [signal output_changed].
    #[constant]
    const SIGNALS_OUTPUTS: u32 = 4;

    /// A state became active.
    #[signal]
    fn state_entered(slot: i64, state: StringName);
    /// A state was left.
    #[signal]
    fn state_exited(slot: i64, state: StringName);
    /// A chain of transitions went through a pseudo-state of a statechart XML file.
    #[signal]
    fn connector_passed(slot: i64, state: StringName);
    /// An output has another value than before.
    #[signal]
    fn output_changed(slot: i64, name: StringName, value: Variant);
    /// The chart emitted an output signal.
    #[signal]
    fn emitted(slot: i64, name: StringName, payload: VarArray);
    /// The chart has ended by itself.
    #[signal]
    fn finished(slot: i64);

    #[func]
    fn set_chart(&mut self, chart: Option<Gd<TickchartChart>>) {
        if chart == self.chart {
            return;
        }
        let refresh = self.base().callable("_refresh_chart");
        if let Some(mut old) = std::mem::replace(&mut self.chart, chart.clone()) {
            old.disconnect("changed", &refresh);
        }
        if let Some(mut chart) = chart {
            chart.connect("changed", &refresh);
        }
        self.pool = None;
        self._refresh_chart();
        // The batch node also hears the editor's reloads.
        if debugger::is_active() {
            batch::request();
        }
    }

    #[func]
    fn _refresh_chart(&mut self) {
        if self.pool.is_none() {
            let id = convert::entity(&self.to_gd());
            self.pool = self.chart.as_ref().and_then(|chart| chart.bind().asset.new_crowd(id));
            self.configure();
        }
    }

    #[func]
    fn get_target(&self) -> Option<Gd<Object>> {
        convert::object(self.target_id)
    }

    #[func]
    fn set_target(&mut self, target: Option<Gd<Object>>) {
        self.target_id = target.as_ref().map_or(0, convert::entity);
        if let Some(pool) = &self.pool {
            pool.crowd_target.store(self.target_id, Ordering::Relaxed);
        }
    }

    #[func]
    fn set_subscription(&mut self, subscription: u32) {
        self.subscription = subscription;
        self.configure();
    }

    /// Makes instances in the lowest free slots, and gives those slots.
    #[func(gd_self)]
    fn create(this: Gd<Self>, #[opt(default = 1)] count: i64) -> PackedInt32Array {
        let mut slots = Vec::new();
        with(&this, "create", |pool| {
            (0..index(count)?).try_for_each(|_| {
                let instance = pool.chart.create()?;
                let slot = instance.slot()?;
                slots.push(slot.cast_signed());
                instance.set_user_value(slot.into())
            })
        });
        slots.into()
    }

    /// Frees a slot, without running actions. The other instances keep theirs.
    #[func(gd_self)]
    fn destroy(this: Gd<Self>, slot: i64) {
        with(&this, "destroy", |pool| at(pool, slot)?.destroy());
    }

    /// How many instances are alive.
    #[func(gd_self)]
    fn get_instance_count(this: Gd<Self>) -> u32 {
        with(&this, "count", |pool| pool.chart.instance_count()).unwrap_or(0)
    }

    /// The length of the packed arrays: one more than the highest slot that has held an instance.
    #[func(gd_self)]
    fn get_slot_count(this: Gd<Self>) -> u32 {
        with(&this, "count", |pool| pool.chart.slot_count()).unwrap_or(0)
    }

    /// Writes one input, or makes one input signal present, for consecutive slots. Packed bytes, 32-bit ints, floats
    /// and vectors are copied in bulk and converted; entities are instance ids in a PackedInt64Array. Other arrays are
    /// written item by item. Empty slots are skipped.
    #[func(gd_self)]
    fn write_inputs(this: Gd<Self>, name: StringName, values: Variant, #[opt(default = 0)] first_slot: i64) {
        with(&this, &name, |pool| write_any(pool, &name, index(first_slot)?, &values));
    }

    /// One variable of all slots, as a packed array: bytes for a bool or a signal, 32-bit ints, floats as wide as the
    /// chart's, vectors, strings, or the instance ids of entities. Empty slots are zero.
    #[func(gd_self)]
    fn read_outputs(this: Gd<Self>, name: StringName) -> Variant {
        with(&this, &name, |pool| read_any(pool, &name)).unwrap_or_default()
    }

    /// The slots in which a bool is true or a signal is present.
    #[func(gd_self)]
    fn find_slots(this: Gd<Self>, name: StringName) -> PackedInt32Array {
        let flags = with(&this, &name, |pool| match pool.find_var(&name)? {
            var if pool.chart.var_type(var)?.0 == Type::Bool => read::<u8>(pool, var),
            _ => Err(Error::wrong_type("it is no bool or signal").about(&name)),
        });
        flags
            .unwrap_or_default()
            .as_slice()
            .iter()
            .zip(0..)
            .filter(|(flag, _)| **flag != 0)
            .map(|(_, slot)| slot)
            .collect()
    }

    /// Ticks every instance, and then sends signals and calls.
    #[func(gd_self)]
    fn tick(this: Gd<Self>, delta: f64) {
        with(&this, "tick", |pool| {
            delivery::after(|| pool.run_tick(|| pool.chart.tick_all(delta)));
            Ok(())
        });
    }

    /// Like [method TickchartNode.get_value], for one slot.
    #[func(gd_self)]
    fn get_value(this: Gd<Self>, slot: i64, name: StringName) -> Variant {
        with(&this, &name, |pool| pool.get_value(at(pool, slot)?, &name)).unwrap_or_default()
    }

    /// Like [method TickchartNode.set_value], for one slot.
    #[func(gd_self)]
    fn set_value(this: Gd<Self>, slot: i64, name: StringName, value: Variant) {
        with(&this, &name, |pool| pool.set_value(at(pool, slot)?, &name, &value));
    }

    /// Like [method TickchartNode.send], for one slot.
    #[func(gd_self)]
    fn send(this: Gd<Self>, slot: i64, name: StringName, #[opt(default = Optional::default())] payload: Optional) {
        with(&this, &name, |pool| pool.send(at(pool, slot)?, &name, &payload.0));
    }

    /// Like [method TickchartNode.is_active], for one slot.
    #[func(gd_self)]
    fn is_active(this: Gd<Self>, slot: i64, state: StringName) -> bool {
        with(&this, &state, |pool| at(pool, slot)?.is_active(pool.find_state(&state)?)).unwrap_or(false)
    }

    /// Like [method TickchartNode.get_innermost_states], for one slot.
    #[func(gd_self)]
    fn get_innermost_states(this: Gd<Self>, slot: i64) -> PackedStringArray {
        with(&this, "states", |pool| Ok(pool.paths(&at(pool, slot)?.innermost_states()?))).unwrap_or_default()
    }

    /// Like [method TickchartNode.is_finished], for one slot.
    #[func(gd_self)]
    fn is_finished(this: Gd<Self>, slot: i64) -> bool {
        with(&this, "is_finished", |pool| at(pool, slot)?.is_finished()).unwrap_or(false)
    }

    /// Like [method TickchartNode.force], for one slot.
    #[func(gd_self)]
    fn force(this: Gd<Self>, slot: i64, state: StringName) {
        with(&this, &state, |pool| pool.run_actions(|| at(pool, slot)?.force(pool.find_state(&state)?)));
    }

    /// Like [method TickchartNode.reset], for one slot.
    #[func(gd_self)]
    fn reset(this: Gd<Self>, slot: i64) {
        with(&this, "reset", |pool| at(pool, slot)?.reset());
    }

    /// Pauses or resumes one slot.
    #[func(gd_self)]
    fn set_paused(this: Gd<Self>, slot: i64, is_paused: bool) {
        with(&this, "set_paused", |pool| at(pool, slot)?.set_paused(is_paused));
    }

    /// Sets the factor on one slot's time.
    #[func(gd_self)]
    fn set_time_scale(this: Gd<Self>, slot: i64, scale: f64) {
        with(&this, "set_time_scale", |pool| at(pool, slot)?.set_time_scale(scale));
    }

    /// One slot for a saved game, which loads after the chart is edited. Entities load as null.
    #[func(gd_self)]
    fn save(this: Gd<Self>, slot: i64) -> PackedByteArray {
        with(&this, "save", |pool| crate::saves::save(at(pool, slot)?, None)).unwrap_or_default()
    }

    /// Like [method TickchartNode.load_save], for one slot.
    #[func(gd_self)]
    fn load_save(this: Gd<Self>, slot: i64, save: PackedByteArray) -> bool {
        let load = |pool: &Arc<Pool>| pool.run_actions(|| crate::saves::load(pool, at(pool, slot)?, None, &save));
        with(&this, "load_save", load).is_some()
    }

    /// Copies all instances for rollback. Using a number again reuses its memory, as in a ring of `frame % 8`.
    #[func(gd_self)]
    fn checkpoint(this: Gd<Self>, number: i64) {
        with(&this, "checkpoint", |pool| pool.chart.checkpoint(index(number)?));
    }

    /// Goes back to a [method checkpoint], without actions or signals.
    #[func(gd_self)]
    fn restore(this: Gd<Self>, number: i64) -> bool {
        with(&this, "restore", |pool| pool.chart.restore(index(number)?)).is_some()
    }

    /// All instances, as bytes that the same chart reads on any platform.
    #[func(gd_self)]
    fn snapshot(this: Gd<Self>) -> PackedByteArray {
        with(&this, "snapshot", |pool| pool.chart.snapshot()).map(PackedByteArray::from).unwrap_or_default()
    }

    /// Replaces all instances with those of a [method snapshot]. A damaged one changes nothing and gives false.
    #[func(gd_self)]
    fn restore_snapshot(this: Gd<Self>, snapshot: PackedByteArray) -> bool {
        let restore = |pool: &Arc<Pool>| {
            pool.chart.restore_snapshot(snapshot.as_slice())?;
            instances(pool)?.into_iter().try_for_each(|(slot, instance)| instance.set_user_value(slot.into()))
        };
        with(&this, "restore_snapshot", restore).is_some()
    }

    /// A hash of all instances, for finding desyncs.
    #[func(gd_self)]
    fn checksum(this: Gd<Self>) -> i64 {
        with(&this, "checksum", |pool| pool.chart.checksum()).unwrap_or(0).cast_signed()
    }
}
