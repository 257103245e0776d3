//! Takes a crowd through releases of a chart of any format, beside a crowd whose chart is never edited.
//!
//! Renaming adds a `Z` to a name, so a name tells all that it has been.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use tickchart::program::{FaultKind, Signal, Stmt, Variable};
use tickchart::{
    Chart, Error, EventKind, Instance, LoadOptions, SaveOptions, Subscription, Unmapped, Value, ValueType, VariableKind,
};

use crate::random::{Choose, chosen_seeds};

const CROWD: usize = 5;

/// A chart that can be edited.
pub trait Source: Clone {
    /// The extension of its file.
    const EXTENSION: &str;

    /// The content of its file.
    fn text(&self) -> String;

    /// Tries an edit that keeps the meaning, and gives its kind. A `resize` may also do away with faults.
    fn rework(&mut self, rng: &mut Rng) -> Option<&'static str>;

    /// Takes something away.
    fn reduce(&mut self, rng: &mut Rng);

    /// The options that it is loaded with.
    fn options(&self) -> LoadOptions {
        LoadOptions::default()
    }
}

/// The names that `name` had before, oldest first.
pub fn former_names(name: &str) -> Vec<String> {
    (1..=name.matches('Z').count()).rev().map(|count| name.replacen('Z', "", count)).collect()
}

fn first_name(name: &str) -> String {
    name.replace('Z', "")
}

/// A release, with a crowd.
struct Game {
    text: String,
    chart: Chart,
    instances: Vec<Instance>,
}

impl Drop for Game {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("One of the releases:\n{}", self.text);
        }
    }
}

fn elements(variable: &Variable) -> Vec<String> {
    match variable.shape.first() {
        Some(length) => (0..*length).map(|element| format!("{}[{element}]", variable.name)).collect(),
        None => vec![variable.name.clone()],
    }
}

/// The variables that keep their values from tick to tick.
fn data(chart: &Chart) -> impl Iterator<Item = &Variable> {
    chart.variables().iter().filter(|it| it.kind == VariableKind::Data && !["sleepT", "deltaT"].contains(&&*it.name))
}

fn any_value(ty: ValueType, rng: &mut Rng) -> Value<'static> {
    let number = rng.usize(..7) as f64 - 1.0;
    match ty {
        ValueType::Bool => Value::Bool(rng.percent(45)),
        ValueType::Int => Value::Int(number as i32),
        ValueType::Enum(_) => Value::Int(rng.usize(..3) as i32),
        ValueType::Float => Value::Float(number),
        ValueType::String => Value::String(""),
        ValueType::Entity => Value::Entity(rng.usize(..4) as u64),
        ValueType::Vec2 => Value::Vec2([number, 1.0]),
        ValueType::Vec3 => Value::Vec3([0.5, number, 2.0]),
    }
}

impl Game {
    /// `None` if the compiler finds no schedule, or a loop.
    fn new<S: Source>(source: &S, release: usize) -> Option<Self> {
        let (text, mut options) = (source.text(), source.options());
        options.loop_fuel = 100;
        let mut chart = match Chart::load_memory(&format!("release{release}.{}", S::EXTENSION), &text, &options) {
            Ok(chart) => chart,
            Err(error) => {
                let codes = ["[causality]", "[write-conflict]", "[instantaneous-loop]", "[recursion]"];
                assert!(codes.iter().any(|code| error.to_string().contains(code)), "{text}\n{error}");
                return None;
            }
        };
        let queries: Vec<_> = chart.unbound_functions().map(|id| chart.functions()[id.index()].clone()).collect();
        for query in queries {
            let answer = if query.name == "canSee" { Value::Bool(true) } else { Value::Int(2) };
            chart.bind_thread_safe(&query.name, move |call| call.set_result(answer).unwrap()).unwrap();
        }
        let mut subscription = Subscription::all();
        (subscription.changes, subscription.transitions, subscription.stays) = (false, false, false);
        chart.subscribe(subscription).unwrap();
        Some(Self { text, instances: (0..CROWD).map(|_| chart.create().unwrap()).collect(), chart })
    }

    /// Sets and sends by the names of `first`, as a game whose code was not changed does.
    fn give(&mut self, first: &Chart, mut rng: Rng) {
        for instance in self.instances.iter().copied() {
            for variable in first.variables().iter().filter(|it| it.inbox.is_some()) {
                let chance = match variable.kind {
                    VariableKind::Data => 35,
                    VariableKind::Parameter => 5,
                    _ => 0,
                };
                if rng.percent(chance) {
                    let var = self.chart.find_var(&elements(variable)[0]).unwrap();
                    self.chart.set(instance, var, any_value(variable.ty, &mut rng)).unwrap();
                }
            }
            for signal in first.signals().iter().filter(|it| it.send.is_some() && !it.name.ends_with(Signal::ANY)) {
                for _ in 0..rng.pick(&[0, 0, 0, 0, 0, 1, 1, 2]) {
                    let id = self.chart.find_signal(&signal.name).unwrap();
                    let payload: Vec<_> = signal.parameters.iter().map(|it| any_value(it.ty, &mut rng)).collect();
                    self.chart.send(instance, id, &payload).unwrap();
                }
            }
        }
    }

    /// How many of the sends since the last tick each instance had no room for.
    fn take_faults_of_sends(&mut self) -> [usize; CROWD] {
        self.chart.collect_events();
        let mut counts = [0; CROWD];
        let faults = self.chart.events().iter().filter(|event| matches!(event.kind, EventKind::Fault(_)));
        faults.for_each(|event| counts[event.instance.slot() as usize] += 1);
        counts
    }

    fn value(&self, slot: usize, name: &str) -> Option<String> {
        Some(format!("{:?}", self.chart.get(self.instances[slot], self.chart.find_var(name).ok()?).unwrap()))
    }

    fn active(&self, slot: usize) -> BTreeSet<String> {
        let states = self.chart.active_states(self.instances[slot]).unwrap();
        states.map(|id| self.chart.state(id).unwrap().name.clone()).collect()
    }

    /// Ticks, and gives what can be seen of each instance that `first` has a name for. Regions act in any order.
    fn tick(&mut self, first: &Chart, delta_time: f64) -> Vec<Vec<String>> {
        self.chart.tick_all(delta_time).unwrap();
        let (chart, mut stories) = (&self.chart, vec![Vec::new(); CROWD]);
        let known: BTreeSet<&String> = first.program().outline.states[1..].iter().map(|state| &state.name).collect();
        let state = |verb, name: &str| known.contains(&first_name(name)).then(|| format!("{verb} {name}"));
        for event in chart.events().iter() {
            let line = match event.kind {
                EventKind::Entered(id) => state("enter", &chart.state(id).unwrap().name),
                EventKind::Exited(id) => state("exit", &chart.state(id).unwrap().name),
                EventKind::Call(id) => Some(format!("{} {:?}", chart.functions()[id.index()].name, event.values)),
                EventKind::Emitted(id) => Some(format!("{} {:?}", chart.signal(id).unwrap().name, event.values)),
                EventKind::Fault(id) if chart.program().faults[id.index()].kind == FaultKind::RunawayLoop => {
                    Some("runaway".to_owned())
                }
                EventKind::Overflow => Some("runaway".to_owned()),
                EventKind::Fault(_) => Some("fault".to_owned()),
                _ => None,
            };
            stories[event.instance.slot() as usize].extend(line);
        }
        for (slot, story) in stories.iter_mut().enumerate() {
            story.extend(self.active(slot).iter().filter_map(|name| state("in", name)));
            let outputs = data(first).filter(|it| it.is_output || it.inbox.is_some()).flat_map(elements);
            story.extend(outputs.map(|name| format!("{name} = {}", self.value(slot, &name).unwrap())));
            story.push(format!("finished: {}", chart.is_finished(self.instances[slot]).unwrap()));
            story.iter_mut().for_each(|line| *line = first_name(line));
            story.sort();
        }
        stories
    }

    /// Moves the crowd into `next`, by a reload or by saves.
    fn patch(&mut self, mut next: Self, is_live: bool) {
        assert_eq!(next.chart.check_saves(&self.chart).unwrap(), []);
        if is_live {
            assert_eq!(self.chart.reload_memory("next.tick", next.chart.program().to_bytes()).unwrap(), []);
            return self.text = std::mem::take(&mut next.text);
        }
        for (old, new) in self.instances.iter().zip(&next.instances) {
            assert_eq!(next.chart.load_save(*new, &self.chart.save(*old).unwrap()).unwrap(), []);
        }
        *self = next;
    }
}

struct ShowSeed(u64);

impl Drop for ShowSeed {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("That was TICKCHART_FIRST_SEED={}.", self.0);
        }
    }
}

/// Checks on `count` charts that edits which keep the meaning change nothing for a running crowd.
/// Each of `kinds` of edit must occur.
pub fn assert_edits_keep_behaviour<S: Source>(count: u64, kinds: &[&str], generate: impl Fn(u64) -> S) {
    let (mut made, mut compared, mut ticks) = (BTreeMap::<_, u64>::new(), 0, 0);
    for seed in chosen_seeds(count).map(ShowSeed) {
        let (mut source, mut rng) = (generate(seed.0), Rng::with_seed(!seed.0));
        let Some([first, mut unedited, mut patched]) =
            Game::new(&source, 0).and_then(|first| Some([first, Game::new(&source, 0)?, Game::new(&source, 0)?]))
        else {
            continue;
        };
        let mut is_resized = false;
        for frame in 0..20 {
            let (inputs, delta_time) = (rng.fork(), rng.pick(&[0.0, 0.125, 0.125, 0.25, 0.5]));
            unedited.give(&first.chart, inputs.clone());
            patched.give(&first.chart, inputs);
            // A patch drops the events that were not read.
            let drops = [&mut unedited, &mut patched].map(Game::take_faults_of_sends);
            if frame % 4 == 3 {
                let mut edited = source.clone();
                let edits: Vec<_> = (0..rng.usize(1..=5)).filter_map(|_| edited.rework(&mut rng)).collect();
                if let Some(next) = Game::new(&edited, frame) {
                    println!("before frame {frame} of seed {}: {edits:?}", seed.0);
                    patched.patch(next, rng.percent(50));
                    (source, is_resized) = (edited, is_resized || edits.contains(&"resize"));
                    edits.into_iter().for_each(|kind| *made.entry(kind).or_default() += 1);
                }
            }
            let [expected, found] = [&mut unedited, &mut patched].map(|game| game.tick(&first.chart, delta_time));
            let has = |story: &[String], word| story.iter().any(|line| line == word);
            for (slot, (expected, found)) in expected.iter().zip(&found).enumerate() {
                ticks += 1;
                let [expected_drops, found_drops] = drops.each_ref().map(|counts| counts[slot]);
                let has_faulted = expected_drops > 0 || has(expected, "fault");
                // Where an endless loop is cut short depends on the code.
                if has(expected, "runaway") || has(found, "runaway") || is_resized && has_faulted {
                    for game in [&mut unedited, &mut patched] {
                        game.chart.reset(game.instances[slot]).unwrap();
                    }
                    continue;
                }
                let only =
                    |a: &[String], b: &[String]| a.iter().filter(|it| !b.contains(it)).cloned().collect::<Vec<_>>();
                let (extra, missing) = (only(found, expected), only(expected, found));
                assert!(found == expected, "instance {slot}, frame {frame}: {extra:?} for {missing:?}");
                assert_eq!(found_drops, expected_drops, "the dropped sends of instance {slot}, frame {frame}");
                compared += 1;
            }
            if expected.iter().all(|story| has(story, "runaway")) {
                break;
            }
        }
    }
    println!("{compared} of {ticks} ticks were compared, after {made:?}");
    assert!(compared * 2 > ticks && kinds.iter().all(|kind| made.get(kind) >= Some(&(count / 8))), "too dull");
}

/// Loads a save into a release that may have no place for all of it, and gives what was reported.
fn load_and_compare(old: &Game, new: &mut Game, slot: usize) -> Vec<Unmapped> {
    let (save, instance) = (old.chart.save(old.instances[slot]).unwrap(), new.instances[slot]);
    let before = new.chart.instance_checksum(instance).unwrap();
    let strict = new.chart.load_save(instance, &save);
    assert!(strict.is_ok() || new.chart.instance_checksum(instance).unwrap() == before, "a refusal changed something");
    let lost = new.chart.load_save_as(instance, &save, SaveOptions::LOSSY, |entity| entity).unwrap();
    let has_lost_state = lost.iter().any(|it| matches!(it, Unmapped::State(_)));
    match strict {
        Ok(unmapped) => assert!(unmapped == lost && !has_lost_state),
        Err(Error::SaveDoesNotFit { unmapped, .. }) => assert_eq!(unmapped, lost),
        Err(error) => panic!("{error}"),
    }

    let is_reported = |name: &str| lost.iter().any(|it| it.name() == name || it.name().ends_with(&format!(".{name}")));
    let active = new.active(slot);
    for id in old.chart.innermost_states(old.instances[slot]).unwrap() {
        let name = &old.chart.state(id).unwrap().name;
        assert!(active.contains(name) || is_reported(name), "the state {name} was lost, but only {lost:?} reported");
    }
    // A region that starts again runs entry actions, which may write anything.
    let is_calm = old.active(slot).is_superset(&active);
    for variable in data(&old.chart) {
        let is_kept =
            |name: &String| new.value(slot, name).is_some_and(|it| !is_calm || Some(it) == old.value(slot, name));
        // A value that the chart never changes is not in a save.
        let is_fixed = variable.inbox.is_none() && !is_written(old.chart.program(), variable);
        let name = &variable.name;
        assert!(elements(variable).iter().all(is_kept) || is_fixed || is_reported(name), "{name} was lost: {lost:?}");
    }
    lost
}

fn is_written(program: &tickchart::Program, variable: &Variable) -> bool {
    let mut is_written = false;
    for routine in &program.routines {
        Stmt::visit_all(&routine.body, &mut |statement| {
            is_written |=
                matches!(statement, Stmt::Assign(to, _) | Stmt::AssignAt(to, ..) if variable.registers.contains(to));
        });
    }
    is_written
}

/// Checks on `count` charts that a load reports all that an edit loses, and that `check_saves` has foretold it.
pub fn assert_losses_are_reported_and_foretold<S: Source>(count: u64, generate: impl Fn(u64) -> S) {
    let (mut states, mut others) = (0, 0);
    for seed in chosen_seeds(count).map(ShowSeed) {
        let (source, mut rng) = (generate(seed.0), Rng::with_seed(!seed.0));
        let Some((first, mut old)) = Game::new(&source, 0).zip(Game::new(&source, 0)) else { continue };
        for _ in 0..4 {
            for _ in 0..3 {
                old.tick(&first.chart, rng.pick(&[0.0, 0.125, 0.25]));
                old.give(&first.chart, rng.fork());
            }
            let mut reduced = source.clone();
            (0..rng.usize(1..=4)).for_each(|_| reduced.reduce(&mut rng));
            let Some(mut new) = Game::new(&reduced, 0) else { continue };
            let foretold = new.chart.check_saves(&old.chart).unwrap();
            for loss in (0..CROWD).flat_map(|slot| load_and_compare(&old, &mut new, slot)).collect::<Vec<_>>() {
                assert!(foretold.contains(&loss), "{loss:?} is not among {foretold:?}");
                *(if matches!(loss, Unmapped::State(_)) { &mut states } else { &mut others }) += 1;
            }
        }
    }
    println!("{states} states and {others} other things were lost");
    assert!(states > count && others > count, "too little was lost");
}
