//! Works out what it can of a schema from the keys in a version 1 save or `.tick` file.
//!
//! That version's compiler is fixed, so the spelling of its keys can be relied on.

use rustc_hash::FxHashMap;
use tickchart_program::{Delivery, Identity, Owner, Quantity, RegionId, Role, StateId, Type};

use super::Refusal;
use super::bytes::Reader;
use super::describe::hash;
use super::save::{Cell, Values};
use super::schema::{Entry, Enumeration, Meaning, Name, Parameter, Queue, Region, Schema, Signal, Source, State};

/// The key without the number that tells it from its twins.
fn stem(key: &str) -> &str {
    key.rsplit_once('~').filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(key, |(stem, _)| stem)
}

/// Keys are `kills`, `/Hunting:kills#pre`, `/Hunting#time in ` or `#stack 3`.
pub(super) fn identity(key: &str, role: Role) -> Identity {
    let (known, part) = stem(key).split_at(stem(key).find(['#', '\0']).unwrap_or(stem(key).len()));
    let (name, part) = match known.rsplit_once(':') {
        Some((_, name)) if !name.contains('/') => (name, part),
        _ if known.is_empty() || known.starts_with('/') => (part, ""),
        _ => (known, part),
    };
    // What the chart computes anew in each tick, and whether a signal is present, is nothing that can be lost.
    let is_passing = ["deltaT", "sleepT"].contains(&name) || role == Role::Event && part.is_empty();
    let quantity = if name.starts_with("#stack ") { Quantity::CoveredState } else { Quantity::Plain };
    let identity = Identity { quantity, ..Identity::new(Owner::State(StateId::ROOT), name) };
    identity.with_part(if is_passing { "#" } else { part })
}

pub(super) fn queues(keys: &[&str], entries: &[Entry]) -> Vec<Queue> {
    let positions: FxHashMap<&str, usize> = keys.iter().copied().zip(0..).collect();
    let mut queues = Vec::new();
    for (count, key) in keys.iter().enumerate() {
        // A queue's columns come right after its count.
        let following =
            |is_column: &dyn Fn(&str) -> bool| (count + 1..keys.len()).take_while(|at| is_column(keys[*at])).collect();
        let mut queue = if let Some(signal) = key.strip_suffix("#count") {
            let (head, is_from_host) = (
                positions.get(&*format!("{signal}#head")).copied(),
                positions.contains_key(&*format!("{signal}#inbox")),
            );
            Queue { count, head, is_from_host, columns: following(&|key| key.contains("#queue")), ..Queue::default() }
        } else if let "#inbox length" | "#internal length" | "#external length" | "#delayed length" = *key {
            let (prefix, is_from_host) = (key.trim_end_matches("length"), *key == "#inbox length");
            let mut columns: Vec<usize> = following(&|key| key.starts_with(prefix));
            columns.extend(positions.get(&*format!("{prefix}wait#carry")).filter(|carry| !columns.contains(carry)));
            Queue { count, has_names: true, is_from_host, columns, ..Queue::default() }
        } else {
            continue;
        };
        // A queue of pure signals has no array that tells its length.
        queue.capacity =
            queue.columns.first().map_or(tickchart_program::limits::ARRAY_LENGTH, |it| entries[*it].cells());
        queues.push(queue);
    }
    queues
}

/// A register as a version 1 save has it.
struct Stored<'a> {
    key: &'a str,
    ty: Type,
    is_declared: bool,
    /// 1 if its ints are states, and 2 if they are values of an enum.
    meaning: u8,
    /// For the ints that it holds.
    names: Vec<(i32, &'a str)>,
    cells: Vec<Option<Cell<'a>>>,
}

fn read_register<'a>(reader: &mut Reader<'a>) -> Result<Stored<'a>, Refusal> {
    let (key, ty) = (reader.text()?, reader.one_of(&[Type::Bool, Type::Int, Type::Float, Type::String, Type::Entity])?);
    let (is_declared, meaning) = (reader.flag()?, reader.one_of(&[0, 1, 2])?);
    let names = reader.list(|reader| Ok((reader.number(4)? as i32, reader.text()?)))?;
    let cells = reader.list(|reader| {
        Ok(reader.flag()?.then(|| reader.value(ty)).transpose()?.and_then(|it| Cell::all_of(it).next()))
    })?;
    Ok(Stored { key, ty, is_declared, meaning, names, cells })
}

/// Builds the schema of a save.
#[derive(Default)]
struct Tree<'a> {
    schema: Schema,
    /// By their keys, the active states and the regions.
    active: FxHashMap<&'a str, usize>,
    regions: FxHashMap<&'a str, usize>,
}

impl<'a> Tree<'a> {
    /// The active state that holds the region with this key, as far as that tells.
    fn parent(&self, key: &str) -> usize {
        let parent = match key.split_once("#region ") {
            Some(("", rest)) if let Some(child) = rest.strip_prefix("for ") => child.rsplit_once('.').map(|it| it.0),
            Some(("", rest)) => rest.strip_prefix("in "),
            other => other.map(|(parent, _)| parent),
        };
        parent.and_then(|key| self.active.get(key)).copied().unwrap_or(0)
    }

    /// Makes a region for the states that a register names, and numbers them anew.
    fn add_region(&mut self, stored: &mut Stored<'a>) -> Meaning {
        let (region, parent) =
            (self.schema.regions.len(), if stored.is_declared { self.parent(stored.key) } else { 0 });
        self.schema.regions.push(Region { parent, ..Region::default() });
        self.regions.insert(stored.key, region);
        for (_, key) in &stored.names {
            let separators: &[char] =
                if key.starts_with('/') && !key.contains(' ') { &['/', ':'] } else { &['/', '.'] };
            let name = stem(key).rsplit(separators).next().unwrap_or_default();
            self.active.extend(stored.is_declared.then_some((*key, self.schema.states.len())));
            let (is_hidden, is_final) = (name.starts_with('#'), name == "#end");
            let state = State { name: Name::new(name, &[]), key: hash(key), is_hidden, is_final, ..State::default() };
            self.schema.states.push(State { region: Some(region), ..state });
        }
        let numbers: FxHashMap<i32, i32> = stored.names.iter().map(|(number, _)| *number).zip(1..).collect();
        for cell in stored.cells.iter_mut().flatten() {
            *cell = Cell::Int(numbers.get(&cell.number()).copied().unwrap_or(0));
        }
        if stored.is_declared { Meaning::Active(region) } else { Meaning::State(region) }
    }

    fn add_entry(&mut self, stored: &mut Stored<'a>) {
        let meaning = match stored.meaning {
            _ if stored.key == "#phase" => Meaning::Phase,
            1 => self.add_region(stored),
            2 => {
                let values = stored.names.iter().map(|(number, name)| (*number, Name::new(name, &[]))).collect();
                self.schema.enumerations.push(Enumeration { values, texts: Vec::new() });
                Meaning::Named(self.schema.enumerations.len() - 1)
            }
            _ => Meaning::Itself,
        };
        let role = match stored.key {
            "#random" => Role::Random,
            key if key.starts_with('\0') || key.ends_with("\0entered") => Role::Clock,
            key if key.starts_with("#point of ") => Role::ResumePoint,
            _ if stored.is_declared => Role::Data,
            _ if stored.meaning == 1 => Role::History,
            _ => Role::Event,
        };
        let Identity { owner, name, part, quantity, .. } = identity(stored.key, role);
        let shape = Some(stored.cells.len() as u32).filter(|cells| *cells != 1).into_iter().collect();
        let (name, key, ty) = (Name::new(&name, &[]), hash(stored.key), stored.ty);
        let holder = stored.key.split_once(':').and_then(|(state, _)| self.active.get(state)).copied();
        let owner = holder.map_or(owner, |state| Owner::State(StateId::new(state)));
        self.schema.entries.push(Entry { name, part, key, owner, scope: 0, ty, role, shape, meaning, quantity });
    }

    /// Ties the time in a state to its region, where the keys leave no doubt which that is.
    fn find_timers(&mut self, keys: &[&str]) {
        for (entry, key) in self.schema.entries.iter_mut().zip(keys) {
            let Some((state, name)) = key.split_once("#time in ") else { continue };
            let region = format!("{state}#region {name}");
            if let Some(region) = self
                .regions
                .get(&*region)
                .filter(|_| stem(key) == *key && !self.regions.contains_key(&*format!("{region}~2")))
            {
                (entry.owner, entry.name, entry.role) =
                    (Owner::Occupant(RegionId::new(*region)), Name::new("#time", &[]), Role::Clock);
            }
        }
    }

    /// Lets what waits in the queue of an input become sends, should the signal have no queue now.
    fn find_signals(&mut self, keys: &[&str]) {
        let Schema { queues, entries, signals, .. } = &mut self.schema;
        for queue in queues.iter_mut().filter(|queue| queue.is_from_host && !queue.has_names) {
            let name = keys[queue.count].trim_end_matches("#count");
            let mut parameters: Vec<Parameter> = Vec::new();
            for column in &queue.columns {
                let (own, _) = keys[*column].split_once('#').unwrap_or_default();
                let own = own.strip_prefix(name).and_then(|rest| rest.strip_prefix('.')).unwrap_or_default();
                let Entry { ty, meaning, .. } = entries[*column];
                let enumeration = if let Meaning::Named(it) = meaning { Some(it) } else { None };
                match parameters.last_mut() {
                    Some(vector) if vector.name.now == own => vector.cells += 1,
                    _ => parameters.push(Parameter { name: Name::new(own, &[]), ty, cells: 1, enumeration }),
                }
            }
            queue.signal = Some(signals.len());
            signals.push(Signal { name: Name::new(name, &[]), parameters, delivery: Delivery::Queued });
        }
    }
}

pub(super) fn read(mut reader: Reader<'_>) -> Result<(Schema, Values<'_>), Refusal> {
    let (name, mut registers) = (reader.text()?, reader.list(read_register)?);
    reader.finish()?;
    let states = vec![State { name: Name::new(name, &[]), ..State::default() }];
    let mut tree = Tree { schema: Schema { source: Source::OldSave, states, ..Schema::default() }, ..Tree::default() };
    registers.iter_mut().for_each(|stored| tree.add_entry(stored));
    let keys: Vec<&str> = registers.iter().map(|stored| stored.key).collect();
    tree.schema.queues = queues(&keys, &tree.schema.entries);
    tree.find_timers(&keys);
    tree.find_signals(&keys);
    Ok((tree.schema, Values { cells: registers.into_iter().map(|stored| stored.cells).collect(), sends: Vec::new() }))
}
