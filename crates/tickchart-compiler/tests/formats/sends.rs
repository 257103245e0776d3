//! Every send that a chart accepts is reacted to exactly once, folded, or reported as a fault.
//!
//! A table has no signals, so it refuses every send. Each other format has a chart here that reports what it hears.

use std::collections::VecDeque;

use fastrand::Rng;
use tickchart::program::limits::SENDS;
use tickchart::{
    Chart, Direction, Element, Event, EventKind, Field, Instance, LoadOptions, Strided, Subscription, Value,
};
use tickchart_test_support::random::{Choose, ShowOnFailure, chosen_seeds};

use crate::crowd::Crowd;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Rule {
    /// A reaction for each send in the next tick, for up to this many.
    Each(usize),
    Sum,
    Latest,
    /// A tick for each send, for up to this many.
    Queued(usize),
}

struct Subject {
    name: &'static str,
    source: &'static str,
    /// Each with whether it has a payload.
    signals: &'static [(&'static str, Rule, bool)],
    /// The inputs that the game also writes, always with zero.
    wires: &'static [&'static str],
    /// The signal's position and the payload, if the event tells of a reaction.
    hear: fn(&Chart, Event<'_>) -> Option<(usize, i32)>,
}

fn number(value: Value<'_>) -> i32 {
    value.as_int().or(value.as_float().map(|float| float as i32)).unwrap()
}

fn reported(_: &Chart, event: Event<'_>) -> Option<(usize, i32)> {
    let values: Vec<_> = matches!(event.kind, EventKind::Call(_)).then(|| event.values.iter().collect())?;
    Some((number(values[0]) as usize, number(values[1])))
}

const SUBJECTS: [Subject; 4] = [
    Subject {
        name: "ears.sctx",
        source: "scchart Ears {
            input signal knock
            input signal int word, keys[2]
            input signal int noise combine +
            @Latest input signal int aim
            @Queued 5 input signal int order
            input output signal int echo
            extern void heard(int which, int value)
            initial state Listening {
                immediate during if knock do heard(0, 0)
                during if word do heard(1, val(word))
                during if keys[1] do heard(2, val(keys[1]))
                during if noise do heard(3, val(noise))
                during if aim do heard(4, val(aim))
                during if order do heard(5, val(order))
                during if echo do heard(6, val(echo))
            }
        }",
        signals: &[
            ("knock", Rule::Each(SENDS), false),
            ("word", Rule::Each(SENDS), true),
            ("keys[1]", Rule::Each(SENDS), true),
            ("noise", Rule::Sum, true),
            ("aim", Rule::Latest, true),
            ("order", Rule::Queued(5), true),
            ("echo", Rule::Each(SENDS), true),
        ],
        wires: &["knock", "word", "word_val", "keys[1]", "keys_val[1]", "noise", "noise_val", "aim", "order", "echo"],
        hear: reported,
    },
    Subject {
        name: "ears.scxml",
        source: r#"<scxml xmlns="http://www.w3.org/2005/07/scxml"><state id="Listening">
            <transition event="word"><log expr="_event.data + 0"/></transition>
        </state></scxml>"#,
        signals: &[("word", Rule::Each(32), true)],
        wires: &[],
        hear: |_, event| {
            matches!(event.kind, EventKind::Call(_)).then(|| (0, number(event.values.iter().last().unwrap())))
        },
    },
    Subject {
        name: "ears.scmx",
        source: r#"<parallel id="Ears">
            <state id="Left" initial="L0">
                <state id="L0"><transition event="left" target="L1"/></state>
                <state id="L1"><transition event="left" target="L0"/></state>
            </state>
            <state id="Right" initial="R0">
                <state id="R0"><transition event="right" target="R1"/></state>
                <state id="R1"><transition event="right" target="R0"/></state>
            </state>
        </parallel>"#,
        signals: &[("left", Rule::Each(SENDS), false), ("right", Rule::Each(SENDS), false)],
        wires: &["left", "right"],
        hear: |chart, event| match event.kind {
            EventKind::Transition(id) => Some((usize::from(chart.transitions()[id.index()].trigger == "right"), 0)),
            _ => None,
        },
    },
    Subject {
        name: "ears.behavior",
        source: "behavior Work begin sequence do forever begin\n work\n log 0, 0\n end end",
        signals: &[("done", Rule::Each(SENDS), false)],
        wires: &["done"],
        hear: |chart, event| reported(chart, Some(event).filter(|event| event.values.len() == 2)?),
    },
];

/// A chart, and for each slot and signal the payloads that it has yet to react to.
struct Game<'a> {
    subject: &'a Subject,
    chart: Chart,
    instances: Vec<Instance>,
    waiting: Vec<Vec<VecDeque<i32>>>,
    rng: Rng,
    /// Reactions, and sends that were dropped with a fault.
    counts: [usize; 2],
}

impl Game<'_> {
    fn send(&mut self, slot: usize) {
        let which = self.rng.usize(..self.subject.signals.len());
        let ((name, rule, has_payload), waiting) = (self.subject.signals[which], &mut self.waiting[slot][which]);
        let (signal, mut dropped) = (self.chart.find_signal(name).unwrap(), 0);
        let times = if self.rng.usize(..150) == 0 { SENDS + 3 } else { self.rng.pick(&[1, 1, 2, 4]) };
        for _ in 0..times {
            let value = if has_payload { self.rng.usize(1..=1000) as i32 } else { 0 };
            let types = self.chart.signal(signal).unwrap().parameters.iter().map(|parameter| parameter.ty);
            let typed =
                |ty| if ty == tickchart::ValueType::Int { Value::Int(value) } else { Value::Float(value.into()) };
            self.chart.send(self.instances[slot], signal, &types.map(typed).collect::<Vec<_>>()).unwrap();
            match (rule, waiting.len()) {
                (Rule::Each(most) | Rule::Queued(most), count) if count == most => dropped += 1,
                (Rule::Sum, 1) => waiting[0] += value,
                (Rule::Latest, 1) => waiting[0] = value,
                _ => waiting.push_back(value),
            }
        }
        self.chart.collect_events();
        let faults = self.chart.events().iter().filter(|event| matches!(event.kind, EventKind::Fault(_)));
        assert_eq!(faults.count(), dropped, "the faults of `{name}`");
        self.counts[1] += dropped;
    }

    /// Does something to an instance that must lose no send, or one of the two things that forget them all.
    fn disturb(&mut self, slot: usize) {
        let (chart, instance) = (&mut self.chart, self.instances[slot]);
        let wire = self.rng.choice(self.subject.wires).copied().map(|name| chart.find_var(name).unwrap());
        let (before, choice) = (chart.instance_checksum(instance).unwrap(), self.rng.usize(..10));
        match (choice, wire) {
            (0, _) => chart.reset(instance).unwrap(),
            (1, _) => self.instances[slot] = chart.destroy(instance).and_then(|()| chart.create()).unwrap(),
            (2, _) => chart.set_paused(instance, !chart.is_paused(instance).unwrap()).unwrap(),
            // A script that is only started has issued no action, so `done` would have nothing to show.
            (3, _) if !self.subject.name.ends_with(".behavior") => chart.start(instance).unwrap(),
            (3, _) => {}
            (4, _) => {
                let save = chart.save(instance).unwrap();
                chart.reset(instance).unwrap();
                assert_eq!(chart.load_save(instance, &save).unwrap(), []);
                assert_eq!(chart.instance_checksum(instance).unwrap(), before);
            }
            (5, _) => {
                let snapshot = chart.snapshot_instance(instance).unwrap();
                chart.reset(instance).and_then(|()| chart.restore_instance(instance, &snapshot)).unwrap();
                assert_eq!(chart.instance_checksum(instance).unwrap(), before);
            }
            (6 | 7, Some(wire)) => {
                let zero = chart.get(instance, wire).unwrap().as_bool().map_or(Value::Int(0), |_| false.into());
                chart.set(instance, wire, zero).unwrap();
            }
            (_, Some(wire)) => {
                let slots = Strided { first_slot: 0, count: chart.slot_count(), element: Element::U8, stride: 0 };
                chart.write_inputs(wire, slots, &[0]).unwrap();
            }
            _ => {}
        }
        if choice < 2 {
            self.waiting[slot].iter_mut().for_each(VecDeque::clear);
        }
        self.chart.collect_events();
    }

    /// Plays a frame that is then undone, or reloads the chart.
    fn rewind(&mut self) {
        let (before, chart) = (self.chart.checksum(), &mut self.chart);
        match self.rng.usize(..8) {
            0 => {
                let checkpoint = chart.checkpoint().unwrap();
                chart.tick_all(0.1).and_then(|()| chart.restore(&checkpoint)).unwrap();
            }
            1 => {
                let snapshot = chart.snapshot();
                chart.tick_all(0.1).and_then(|()| chart.restore_snapshot(&snapshot)).unwrap();
            }
            2 => assert_eq!(chart.reload_program(chart.program().clone()).unwrap(), []),
            _ => {}
        }
        assert_eq!(chart.checksum(), before);
    }

    fn tick(&mut self) {
        let (subject, chart) = (self.subject, &mut self.chart);
        let mut heard = vec![vec![Vec::new(); subject.signals.len()]; self.instances.len()];
        let mut listen = |chart: &Chart| {
            for event in chart.events().iter() {
                assert!(!matches!(event.kind, EventKind::Fault(_) | EventKind::Overflow), "{event:?}");
                let slot = event.instance.slot() as usize;
                (subject.hear)(chart, event).inspect(|(which, value)| heard[slot][*which].push(*value));
            }
        };
        match self.rng.usize(..4) {
            0 => self.instances.iter().for_each(|instance| {
                chart.tick(*instance, 0.1).unwrap();
                listen(chart);
            }),
            way => {
                match way {
                    1 => chart.tick_all(0.1).unwrap(),
                    2 => chart.begin_tick(0.1, 2).unwrap().end(),
                    _ => chart.tick_fields(0.1, &mut vec![0; self.instances.len()]).unwrap(),
                }
                listen(chart);
            }
        }
        for (slot, (waiting, heard)) in self.waiting.iter_mut().zip(heard).enumerate() {
            for (((name, rule, _), waiting), heard) in subject.signals.iter().zip(waiting).zip(heard) {
                let most = if let Rule::Queued(_) = rule { 1 } else { usize::MAX };
                let count = if chart.is_paused(self.instances[slot]).unwrap() { 0 } else { most.min(waiting.len()) };
                assert_eq!(heard, waiting.drain(..count).collect::<Vec<_>>(), "`{name}` in slot {slot}");
                self.counts[0] += count;
            }
        }
    }
}

fn play(subject: &Subject, mut chart: Chart, size: usize, seed: u64) -> [usize; 2] {
    (chart.instance_count() as usize..size).for_each(|_| _ = chart.create().unwrap());
    let field = |name: &&str| Field {
        var: chart.find_var(name).unwrap(),
        direction: Direction::Input,
        element: Element::U8,
        offset: 0,
    };
    chart.bind_fields(&subject.wires.iter().map(field).collect::<Vec<_>>(), 1).unwrap();
    let (instances, waiting) = (chart.instances().collect(), vec![vec![VecDeque::new(); subject.signals.len()]; size]);
    let mut game = Game { subject, chart, instances, waiting, rng: Rng::with_seed(seed), counts: [0; 2] };
    // The first and the last few slots, so that a second block is reached and each slot is met often.
    let slots: Vec<usize> = (0..size).take(4).chain((4..size).rev().take(4)).collect();
    for _ in 0..24 {
        for _ in 0..16 {
            let slot = game.rng.pick(&slots);
            if game.rng.percent(70) { game.send(slot) } else { game.disturb(slot) }
        }
        game.rewind();
        game.tick();
    }
    game.counts
}

#[test]
fn each_send_is_reacted_to_once_or_folded_or_a_fault() {
    for subject in &SUBJECTS {
        let mut counts = Vec::new();
        for seed in chosen_seeds(3) {
            let crowds = Crowd::on_each_executor(subject.name, subject.source, &LoadOptions::default(), seed).unwrap();
            let sized = [1, 13, 1030].map(|size| {
                let options = LoadOptions::default();
                (format!("{size} instances"), Chart::load_memory(subject.name, subject.source, &options).unwrap(), size)
            });
            let forced = crowds.into_iter().map(|crowd| (crowd.label, crowd.chart, crowd.instances.len()));
            for (run, (label, mut chart, size)) in (0..).zip(forced.chain(sized)) {
                let _shown = ShowOnFailure(format!("{} with seed {seed} on {label}", subject.name));
                if !chart.subscription().transitions {
                    let mut subscription = Subscription::default();
                    subscription.transitions = true;
                    chart.subscribe(subscription).unwrap();
                }
                counts.push(play(subject, chart, size, seed * 16 + run));
            }
        }
        let [reactions, faults] = [0, 1].map(|kind| counts.iter().map(|counts| counts[kind]).sum::<usize>());
        assert!(reactions > 5000 && faults > 20, "{} is too dull: {reactions} and {faults}", subject.name);
    }
}

#[test]
fn a_table_refuses_every_send() {
    let chart =
        Chart::load_memory("lamp.fsm", include_str!("../../../../examples/stair_light.fsm"), &Default::default());
    assert_eq!(chart.unwrap().signals(), []);
}
