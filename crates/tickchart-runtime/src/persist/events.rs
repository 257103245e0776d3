//! Carries the events that wait in an instance: those in its queues, and its sends.

use rustc_hash::FxHashMap;
use tickchart_program::Type;

use super::configuration::Configuration;
use super::losses::Unmapped;
use super::mapping::{Mapping, event_names};
use super::migration::{Migration, Priority, room_for_sends};
use super::save::{Cell, Send, Values};
use super::schema::{Queue, Source};
use crate::memory::Row;

/// Fills the new queues, and gives what must be sent again, by the new signals.
pub(super) fn carry<'v>(
    migration: &mut Migration<'_>,
    values: &Values<'v>,
    configuration: &Configuration,
    row: &mut Row<'_>,
) -> Vec<Send<'v>> {
    let Mapping { old, new, queues, signals, entries, .. } = migration.mapping;
    let (mut sends, mut taken) = (Vec::new(), FxHashMap::<usize, usize>::default());
    for (queue, to) in old.queues.iter().zip(queues) {
        let scope = old.entries[queue.count].scope;
        if scope != 0 && !configuration.was_active[scope] {
            continue;
        }
        let head = queue.head.map_or(0, |head| values.number(head).max(0) as u32 % queue.capacity);
        let places =
            (0..(values.number(queue.count).max(0) as u32).min(queue.capacity)).map(|at| (head + at) % queue.capacity);
        match (to.map(|to| &new.queues[to]), queue.signal) {
            (None, Some(signal)) => {
                let payload = |place| queue.columns.iter().filter_map(|column| values.get(*column, place)).collect();
                sends.extend(places.map(|place| (signal, payload(place))));
                // Under version 1 one key stands for what the last tick saw, and now for what the next one will.
                let is_presence = |at: &usize| {
                    old.entries[*at].name.now == old.signals[signal].name.now && old.entries[*at].part == "#"
                };
                for to in (0..old.entries.len())
                    .filter(|_| old.source != Source::Identities)
                    .filter(is_presence)
                    .filter_map(|at| entries[at])
                {
                    migration.forget(to, 0);
                    migration.write(to, 0, Cell::Bool(false), Priority::Live, row);
                }
            }
            (to, _) => {
                let count = refill(migration, queue, to, places.collect(), values, row);
                taken.extend(to.and_then(|to| to.signal).map(|signal| (signal, count)));
            }
        }
    }
    sends.extend(values.sends.iter().cloned());

    let mut resent = Vec::new();
    for (signal, payload) in sends {
        let sent = signals[signal].as_ref().and_then(|receiver| {
            let count = taken.entry(receiver.signal).or_default();
            *count += 1;
            (*count <= room_for_sends(new, receiver.signal)).then_some(())?;
            Some((receiver.signal, convert_payload(migration, signal, &payload)?))
        });
        match sent {
            Some(sent) => resent.push(sent),
            None => migration.losses.add(Unmapped::Event(old.signals[signal].name.now.clone()), true),
        }
    }
    resent
}

/// A new parameter is zero.
fn convert_payload<'v>(migration: &mut Migration<'_>, signal: usize, payload: &[Cell<'v>]) -> Option<Vec<Cell<'v>>> {
    let Mapping { old, new, signals, .. } = migration.mapping;
    let (before, receiver, mut converted) = (&old.signals[signal].parameters, signals[signal].as_ref()?, Vec::new());
    for (from, parameter) in receiver.parameters.iter().zip(&new.signals[receiver.signal].parameters) {
        for at in 0..parameter.cells {
            converted.push(match (from, parameter.ty) {
                (Some(from), ty) => {
                    let cell = *payload.get(before[..*from].iter().map(|it| it.cells).sum::<usize>() + at)?;
                    migration.convert(cell, ty, before[*from].enumeration.zip(parameter.enumeration))?
                }
                (None, Type::Bool) => Cell::Bool(false),
                (None, Type::Int) => Cell::Int(0),
                (None, Type::Float) => Cell::Float(0.0),
                (None, Type::String) => Cell::String(""),
                (None, Type::Entity) => Cell::Entity(0),
            });
        }
    }
    Some(converted)
}

/// Moves the events at `places` to the new queue, if there is one, and gives how many that then holds.
fn refill(
    migration: &mut Migration<'_>,
    queue: &Queue,
    to: Option<&Queue>,
    mut places: Vec<u32>,
    values: &Values<'_>,
    row: &mut Row<'_>,
) -> usize {
    let mapping = migration.mapping;
    let (old, names, room) = (mapping.old, event_names(mapping.old, queue), to.map_or(0, |to| to.capacity as usize));
    let number = |place: u32| names.map(|_| values.get(queue.columns[0], place).map_or(0, Cell::number));
    let lose = |migration: &mut Migration<'_>, place: u32, is_unknown: bool| {
        let named =
            names.and_then(|names| old.enumerations[names].values.iter().find(|it| Some(it.0) == number(place)));
        let name = named.map_or_else(|| old.entry_path(&old.entries[queue.count]), |(_, name)| name.now.clone());
        migration.losses.add(Unmapped::Event(name), queue.is_from_host || !is_unknown || !mapping.was_deleted(queue));
    };
    places.retain(|place| {
        let is_known = match names.zip(number(*place)) {
            Some((_, 0)) => true,
            Some((names, number)) => {
                mapping.new_events().is_some_and(|to| mapping.renumber((names, to), number).is_some())
            }
            None => to.is_some(),
        };
        if !is_known {
            lose(migration, *place, true);
        }
        is_known
    });
    if places.len() > room {
        places.retain(|place| number(*place) != Some(0));
    }
    places.drain(room.min(places.len())..).for_each(|place| lose(migration, place, false));

    let Some(to) = to else { return 0 };
    if queue.is_laid_out_like(to) {
        // It was copied as it is.
        return places.len();
    }
    for (column, target) in
        queue.columns.iter().filter_map(|it| Some((*it, mapping.entries[*it].filter(|it| to.columns.contains(it))?)))
    {
        for (position, place) in (0..).zip(&places) {
            let cell = values.get(column, *place);
            if !cell.is_none_or(|cell| migration.store(column, target, position, cell, Priority::Live, row)) {
                migration.losses.add(Unmapped::Value(old.entry_path(&old.entries[column])), false);
            }
        }
    }
    let count = match mapping.new.entries[to.count].ty {
        Type::Bool => Cell::Bool(!places.is_empty()),
        _ => Cell::Int(places.len() as i32),
    };
    migration.write(to.count, 0, count, Priority::Live, row);
    places.len()
}
