//! Random statechart XML, against a plain interpreter and on every executor.

mod interpret;
pub mod tree;

use std::collections::BTreeSet;

use fastrand::Rng;
use tickchart::{Chart, Error, Event, EventKind, LoadOptions, StateId};
use tickchart_test_support::random::{Choose, ShowOnFailure, chosen_seeds};

use crate::crowd::{Crowd, SIZE};
use interpret::{Happening, Machine};
use tree::{EVENTS, Kind, PROPERTIES, Tree};

const NAME: &str = "random.scmx";

/// The next chart in which no pseudo-state leads back to itself.
fn random_tree(rng: &mut Rng) -> Tree {
    loop {
        let tree = if rng.percent(15) { Tree::wide(rng) } else { Tree::random(rng) };
        match Chart::load_memory(NAME, tree.print(), &LoadOptions::default()) {
            Ok(_) => return tree,
            Err(error @ Error::Compile(_)) if error.to_string().contains("error[recursion]") => {}
            Err(error) => panic!("{}\n{error}", tree.print()),
        }
    }
}

fn number(name: &str) -> usize {
    name[1..].parse().unwrap()
}

fn active(crowd: &Crowd, slot: usize) -> BTreeSet<usize> {
    crowd.active(slot).map(number).collect()
}

#[track_caller]
fn assert_legal(tree: &Tree, active: &BTreeSet<usize>) {
    for node in active.iter().map(|state| &tree.nodes[*state]) {
        let inside = node.children.iter().filter(|child| active.contains(child)).count();
        let wanted = if node.kind == Kind::Parallel { node.children.len() } else { node.children.len().min(1) };
        let has_parent = node.parent.is_none_or(|parent| active.contains(&parent));
        assert!(node.kind != Kind::Pseudo && inside == wanted && has_parent, "{active:?} is illegal");
    }
}

fn happening(chart: &Chart, event: Event<'_>) -> Option<Happening> {
    let node = |state| number(&chart.state(state).unwrap().name);
    Some(match event.kind {
        EventKind::Entered(StateId::ROOT) => return None,
        EventKind::Entered(state) => Happening::Entered(node(state)),
        EventKind::Exited(state) => Happening::Exited(node(state)),
        EventKind::Stayed(state) => Happening::Stayed(node(state)),
        EventKind::Passed(state) => Happening::Passed(node(state)),
        EventKind::Transition(id) => {
            let transition = &chart.transitions()[id.index()];
            Happening::Taken(node(transition.source), node(transition.target))
        }
        EventKind::Fault(_) => Happening::Fault,
        other => panic!("unexpected {other:?}"),
    })
}

/// Only the order of the phases is promised.
fn sort_phases(happenings: &mut [Happening]) {
    let is_pass = |it: &Happening| matches!(it, Happening::Passed(_) | Happening::Taken(..));
    let is_alike = |a: &_, b: &_| std::mem::discriminant(a) == std::mem::discriminant(b) || (is_pass(a) && is_pass(b));
    happenings.chunk_by_mut(is_alike).for_each(<[_]>::sort_unstable);
}

/// Gives each instance inputs of its own.
fn play(crowds: &mut [Crowd], machines: &mut [Machine], rng: &mut Rng) {
    for (slot, machine) in machines.iter_mut().enumerate() {
        let (property, value) = (rng.usize(..PROPERTIES.len()), rng.percent(45));
        machine.properties[property] = value;
        crowds.iter_mut().for_each(|crowd| crowd.set(slot, PROPERTIES[property], value));
        for event in EVENTS.into_iter().filter(|_| rng.percent(35)) {
            // One that has not started keeps its sends, and repeats are tested elsewhere.
            if machine.events.insert(event.to_owned()) {
                crowds.iter_mut().for_each(|crowd| crowd.send(slot, event));
            }
        }
    }
}

#[test]
fn every_executor_does_what_the_interpreter_does_and_stays_legal() {
    let (mut ticks, mut spread_ticks, mut steps_with_two_moves) = (0, 0, 0);
    for seed in chosen_seeds(48) {
        let mut rng = Rng::with_seed(seed);
        let (tree, mut options) = (random_tree(&mut rng), LoadOptions::default());
        options.steps_per_tick = rng.pick(&[1, 1, 3]);
        let _shown = ShowOnFailure(format!("{}with {} steps per tick", tree.print(), options.steps_per_tick));
        let mut crowds = Crowd::on_each_executor(NAME, &tree.print(), &options, seed).unwrap();
        let awaited = crowds[0].chart.signals().iter().filter(|signal| signal.inbox.is_seen_on_entry);
        let awaited: BTreeSet<_> = awaited.map(|signal| signal.name.clone()).collect();
        let mut machines: Vec<_> =
            (0..SIZE).map(|_| Machine { awaited: awaited.clone(), ..Machine::default() }).collect();
        for _ in 0..12 {
            play(&mut crowds, &mut machines, &mut rng);
            let expected: Vec<_> = machines.iter_mut().map(|it| it.tick(&tree, options.steps_per_tick)).collect();
            for crowd in &mut crowds {
                crowd.chart.tick_all(0.0).unwrap();
                for (slot, mut found) in crowd.events(|event| happening(&crowd.chart, event)).into_iter().enumerate() {
                    assert_legal(&tree, &active(crowd, slot));
                    sort_phases(&mut found);
                    if crowd.chart.subscription().stays {
                        let mut expected = expected[slot].clone();
                        sort_phases(&mut expected);
                        assert_eq!(found, expected, "{}", crowd.label);
                    }
                    assert_eq!(active(crowd, slot), machines[slot].active, "{}", crowd.label);
                }
            }
            ticks += 1;
            spread_ticks += usize::from(machines.iter().map(|it| &it.active).collect::<BTreeSet<_>>().len() > 2);
            let is_move = |it: &&_| matches!(it, Happening::Taken(from, _) if tree.nodes[*from].kind != Kind::Pseudo);
            let with_two =
                expected.iter().filter(|it| options.steps_per_tick == 1 && it.iter().filter(is_move).count() > 1);
            steps_with_two_moves += with_two.count();
        }
    }
    println!("{spread_ticks} of {ticks} ticks were spread, and {steps_with_two_moves} steps moved two regions");
    assert!(spread_ticks * 3 > ticks && steps_with_two_moves > 100, "the random charts are too dull");
}

#[test]
fn forcing_saving_and_reloading_another_chart_keep_configurations_legal() {
    for seed in chosen_seeds(16) {
        let mut rng = Rng::with_seed(!seed);
        let trees = [random_tree(&mut rng), random_tree(&mut rng)];
        let _shown = ShowOnFailure(format!("{}and then\n{}", trees[0].print(), trees[1].print()));
        // A reload would drop a native kernel, so the seed is one that gets none.
        let mut crowds = Crowd::on_each_executor(NAME, &trees[0].print(), &LoadOptions::default(), 1).unwrap();
        let mut machines: Vec<_> = (0..SIZE).map(|_| Machine::default()).collect();
        for round in 0..8 {
            let tree = &trees[round / 4];
            play(&mut crowds, &mut machines, &mut rng);
            let forced: Vec<_> = (0..16).map(|_| (rng.usize(..SIZE), rng.usize(..tree.nodes.len()))).collect();
            for crowd in &mut crowds {
                if round == 4 {
                    crowd.chart.reload_memory(NAME, tree.print()).unwrap();
                }
                for (slot, state) in forced.iter().filter(|(_, state)| tree.nodes[*state].kind != Kind::Pseudo) {
                    crowd
                        .chart
                        .force(crowd.instances[*slot], crowd.chart.find_state(&format!("S{state}")).unwrap())
                        .unwrap();
                    assert!(active(crowd, *slot).contains(state));
                }
                let save = crowd.chart.save(crowd.instances[round]).unwrap();
                assert_eq!(crowd.chart.load_save(crowd.instances[SIZE - 1], &save).unwrap(), []);
                assert_eq!(active(crowd, round), active(crowd, SIZE - 1));
                (0..SIZE).for_each(|slot| assert_legal(tree, &active(crowd, slot)));
                crowd.chart.tick_all(0.0).unwrap();
                (0..SIZE).for_each(|slot| assert_legal(tree, &active(crowd, slot)));
            }
            crowds.iter().for_each(|it| assert_eq!(it.chart.checksum(), crowds[0].chart.checksum(), "{}", it.label));
        }
    }
}
