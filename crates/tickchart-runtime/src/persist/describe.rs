//! The schema of a loaded program.

use rustc_hash::FxHashMap;
use tickchart_program::{self as program, Delivery, Identity, Program, RegisterId, SignalId, Type, ValueType};

use super::bytes::{Checksum, Sink};
use super::schema::{Entry, Enumeration, Meaning, Name, Parameter, Queue, Region, Schema, Signal, Source, State, Text};
use super::version_1;
use crate::plan::Shape;

/// How many hashes of words and lines a region keeps.
const FEATURES: usize = 64;

pub(crate) struct Described {
    pub schema: Schema,
    /// For each entry.
    pub registers: Vec<RegisterId>,
    /// For each of the schema's signals.
    pub signals: Vec<SignalId>,
}

pub(super) fn hash(text: &str) -> u64 {
    let mut sum = Checksum::default();
    sum.text(text);
    sum.finish()
}

fn short_hash(text: &str) -> u32 {
    crc32fast::hash(text.as_bytes())
}

fn formers_at(names: &[(u32, String)]) -> FxHashMap<usize, Vec<String>> {
    let mut found = FxHashMap::<_, Vec<_>>::default();
    names.iter().for_each(|(position, name)| found.entry(*position as usize).or_default().push(name.clone()));
    found
}

fn enumeration(names: &program::Enumeration) -> Enumeration {
    let mut formers = formers_at(&names.former_names);
    let name = |(at, now): (usize, &String)| {
        (at as i32, Name { now: now.clone(), former: formers.remove(&at).unwrap_or_default() })
    };
    let hashes = |text: &String| (short_hash(text.split(' ').next().unwrap_or_default()), short_hash(text));
    Enumeration {
        values: names.values.iter().enumerate().map(name).collect(),
        texts: names.texts.iter().map(hashes).collect(),
    }
}

/// Keeps only the enumerations that something uses.
struct Enumerations<'a> {
    all: &'a [program::Enumeration],
    positions: FxHashMap<usize, usize>,
    used: Vec<Enumeration>,
}

impl Enumerations<'_> {
    fn position(&mut self, id: program::EnumId) -> usize {
        *self.positions.entry(id.index()).or_insert_with(|| {
            self.used.push(enumeration(&self.all[id.index()]));
            self.used.len() - 1
        })
    }

    fn signal(&mut self, signal: &program::Signal) -> Signal {
        let mut formers = formers_at(&signal.former_parameters);
        let parameter = |(at, it): (usize, &program::Parameter)| Parameter {
            name: Name { now: it.name.clone(), former: formers.remove(&at).unwrap_or_default() },
            ty: it.ty.cell_type(),
            cells: it.cells(),
            enumeration: if let ValueType::Enum(id) = it.ty { Some(self.position(id)) } else { None },
        };
        let parameters = signal.parameters.iter().enumerate().map(parameter).collect();
        Signal { name: Name::new(&signal.name, &signal.former_names), parameters, delivery: signal.delivery }
    }
}

/// SCXML numbers the states without ids through the whole file, as in `state#3`, so any edit may change that number.
fn lasting_name(state: &program::State) -> &str {
    let stem = state.name.trim_end_matches(|it: char| it.is_ascii_digit());
    if ["state#", "parallel#", "final#"].contains(&stem) { stem } else { &state.name }
}

/// The lines that each region's states are written with.
fn lines_of_regions(outline: &program::Outline) -> Vec<Vec<String>> {
    let mut lines: Vec<Vec<String>> = outline.regions.iter().map(|region| region.declarations.clone()).collect();
    for state in &outline.states {
        let equations = state.equations.iter().map(|equation| &equation.text);
        let own = state.actions.iter().chain(&state.declarations).chain(&state.bindings).chain(&state.reference);
        let own = own.chain(equations).map(|line| format!("{} {line}", lasting_name(state)));
        state.parent.inspect(|region| lines[region.index()].extend(own));
    }
    for it in &outline.transitions {
        let [source, target] = [it.source, it.target].map(|state| &outline.states[state.index()]);
        let line = format!("{} {} {} {}", lasting_name(source), it.trigger, it.effects, target.name);
        source.parent.inspect(|region| lines[region.index()].push(line));
    }
    lines
}

fn regions(program: &Program) -> Vec<Region> {
    let outline = &program.outline;
    // A word counts under its former names too.
    let mut formers = FxHashMap::<&str, &[String]>::default();
    let identities = program.registers.iter().filter_map(|register| register.identity.as_ref());
    formers.extend(identities.map(|it| (&*it.name, &*it.former_names)).filter(|(_, names)| !names.is_empty()));
    let describe = |(region, lines): (&program::Region, Vec<String>)| {
        let mut features = Vec::new();
        for line in &lines {
            let words = line.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty());
            for word in words {
                let names = formers.get(word).copied().unwrap_or_default().iter().map(String::as_str);
                features.extend(names.chain([word]).map(short_hash));
            }
            features.push(short_hash(&line.split_whitespace().collect::<String>()));
        }
        features.sort_unstable();
        features.dedup();
        let digest = features.iter().fold(0, |sum: u32, feature| sum.wrapping_add(*feature));
        features.truncate(FEATURES);
        let (name, text) = (Name::new(&region.name, &region.former_names), Text { features, digest });
        let saved_text = if region.name.is_empty() { text.clone() } else { Text::default() };
        Region { name, parent: region.parent.index(), is_final: region.is_final, states: Vec::new(), saved_text, text }
    };
    outline.regions.iter().zip(lines_of_regions(outline)).map(describe).collect()
}

fn state(program: &Program, state: &program::State) -> State {
    State {
        name: Name::new(lasting_name(state), &state.former_names),
        key: hash(&state.key),
        region: state.parent.map(|region| region.index()),
        regions: Vec::new(),
        is_final: state.is_final,
        is_hidden: state.is_hidden,
        is_pseudo: state.is_connector && program.routines[state.enter.index()].body.is_empty(),
    }
}

impl Described {
    pub fn new(program: &Program, shape: &Shape) -> Self {
        let outline = &program.outline;
        let mut meanings = FxHashMap::from_iter([(outline.phase, Meaning::Phase)]);
        for (index, region) in outline.regions.iter().enumerate() {
            meanings.extend(region.history.iter().chain(&region.copies).map(|id| (*id, Meaning::State(index))));
            meanings.insert(region.register, Meaning::Active(index));
        }
        meanings.extend(outline.queues.iter().map(|queue| (queue.count, Meaning::Itself)));
        let mut enumerations =
            Enumerations { all: &outline.enumerations, positions: FxHashMap::default(), used: Vec::new() };
        // The flags of overridden parameters are told by which values are there.
        let is_flag = |index: &usize| *index >= program.registers.len() && shape.locations[*index].ty == Type::Bool;
        let registers: Vec<_> =
            shape.persistent.iter().filter(|it| !is_flag(it)).map(|it| RegisterId::new(*it)).collect();
        let entry = |id: &RegisterId| {
            let register = shape.register(program, id.index());
            let Identity { owner, name, former_names, part, shape, quantity } =
                register.identity.clone().unwrap_or_else(|| version_1::identity(&register.key, register.role));
            let named = || register.enumeration.map_or(Meaning::Itself, |it| Meaning::Named(enumerations.position(it)));
            Entry {
                name: Name { now: name, former: former_names },
                part,
                key: hash(&register.key),
                owner,
                scope: register.scope.index(),
                ty: register.ty,
                role: register.role,
                shape: if shape.is_empty() { register.length.into_iter().collect() } else { shape },
                meaning: meanings.get(id).copied().unwrap_or_else(named),
                quantity,
            }
        };
        let entries = registers.iter().map(entry).collect();
        let inputs = outline.signals.iter().enumerate().filter(|(_, signal)| signal.delivery != Delivery::Own);
        let (signals, described) = inputs.map(|(at, signal)| (SignalId::new(at), enumerations.signal(signal))).unzip();
        let has_identities = program.registers[outline.phase.index()].identity.is_some();
        let schema = Schema {
            source: if has_identities { Source::Identities } else { Source::Keys },
            is_named_by_file: outline.is_named_by_file,
            units_per_second: has_identities.then_some(outline.units_per_second.unwrap_or(1.0)),
            states: outline.states.iter().map(|it| state(program, it)).collect(),
            regions: regions(program),
            entries,
            enumerations: enumerations.used,
            queues: Vec::new(),
            signals: described,
        };
        let mut this = Self { schema, registers, signals };
        this.add_queues(program, shape);
        this.schema.link();
        this
    }

    pub fn entry_of(&self, register: RegisterId) -> usize {
        self.registers.partition_point(|other| *other < register)
    }

    fn add_queues(&mut self, program: &Program, shape: &Shape) {
        let outline = &program.outline;
        let queue = |it: &program::Queue| Queue {
            count: self.entry_of(it.count),
            capacity: it.capacity,
            head: it.head.map(|head| self.entry_of(head)),
            columns: it.columns.iter().map(|column| self.entry_of(*column)).collect(),
            has_names: it.has_names,
            is_from_host: it.is_from_host,
            signal: None,
        };
        let mut queues: Vec<Queue> = outline.queues.iter().map(queue).collect();
        if self.schema.source == Source::Keys {
            let keys: Vec<&str> = self.registers.iter().map(|id| &*shape.register(program, id.index()).key).collect();
            queues = version_1::queues(&keys, &self.schema.entries);
        }
        let first_flags = self.signals.iter().map(|id| self.entry_of(outline.signals[id.index()].inbox.flags[0]));
        let signals: FxHashMap<usize, usize> = first_flags.zip(0..).collect();
        queues.iter_mut().for_each(|queue| queue.signal = signals.get(&queue.count).copied());
        queues.retain(|queue| self.schema.has_sound_queue(queue));
        self.schema.queues = queues;
    }
}
