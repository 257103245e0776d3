//! Whatever the host does, each region of an active state has one active state, and no other state is active.

use std::collections::HashSet;

use fastrand::Rng;
use tickchart::{Backend, Chart, Instance, Phase, Program, SaveOptions, StateId, Unmapped};
use tickchart_test_support::random::{Choose, ShowOnFailure};

use crate::cases::for_each_chart;
use crate::edits::edit;
use crate::generate::{Draws, generate};
use crate::host::{FILE, bind, compile, load, options, play_frame};
use crate::print::print;
use crate::tree::{State, Tree};

const CROWD: usize = 8;

#[track_caller]
fn assert_legal(chart: &Chart, tree: &Tree, after: &str) {
    chart.instances().for_each(|instance| assert_instance_legal(chart, instance, tree, after));
}

#[track_caller]
fn assert_instance_legal(chart: &Chart, instance: Instance, tree: &Tree, after: &str) {
    // `is_active` is asked of every state, since `active_states` would not find one that is left over in a dead branch.
    let active = chart.states().filter(|(id, _)| chart.is_active(instance, *id).unwrap());
    let active: HashSet<&str> = active.map(|(_, state)| &*state.name).collect();
    let is_running = matches!(chart.phase(instance).unwrap(), Phase::Running | Phase::Finished);
    let is_active = |state: &State| if state.id == tree.root.id { is_running } else { active.contains(&*state.name) };
    for state in tree.root.descendants() {
        for region in &state.regions {
            let count = region.states.iter().filter(|inner| is_active(inner)).count();
            let (region, name) = (&region.name, &state.name);
            assert_eq!(count, usize::from(is_active(state)), "region {region} of `{name}` after {after}: {active:?}");
        }
    }
}

#[track_caller]
fn play_legally(chart: &mut Chart, tree: &Tree, rng: &mut Rng, frames: usize, after: &str) {
    assert_legal(chart, tree, after);
    for frame in 1..=frames {
        play_frame(chart, tree, rng);
        assert_legal(chart, tree, &format!("{after} and {frame} ticks"));
    }
}

fn crowd(program: &Program, rng: &mut Rng) -> Chart {
    let mut chart = load(program, &options(rng.pick(&[Backend::Lanes, Backend::Scalar])));
    (0..CROWD).for_each(|_| _ = chart.create().unwrap());
    chart
}

/// Mostly a few edits of `tree`; sometimes another chart altogether, whose names are alike.
fn next_version(tree: &Tree, rng: &mut Rng) -> (Tree, String) {
    let versions = std::iter::repeat_with(|| {
        let mut version = if rng.percent(25) { generate(rng.u64(..), Draws::With) } else { tree.clone() };
        edit(&mut version, rng);
        let source = print(&version);
        let _shown = ShowOnFailure(format!("The edited chart:\n{source}"));
        compile(&source).map(|_| (version, source))
    });
    versions.take(20).flatten().next().unwrap()
}

fn lost_states(unmapped: &[Unmapped]) -> usize {
    unmapped.iter().filter(|it| matches!(it, Unmapped::State(_))).count()
}

#[test]
fn the_configuration_is_legal_after_forcing_starting_and_stopping() {
    let (mut forced, mut moved) = (0, 0);
    for_each_chart(120, Draws::With, |case| {
        let mut rng = case.rng();
        let mut chart = crowd(&case.program, &mut rng);
        let targets: Vec<StateId> = chart.states().filter(|(_, state)| !state.is_connector).map(|(id, _)| id).collect();
        for _ in 0..8 {
            for instance in chart.instances().collect::<Vec<_>>() {
                let target = rng.pick(&targets);
                match rng.usize(..10) {
                    0 => chart.stop(instance).unwrap(),
                    1 => chart.reset(instance).unwrap(),
                    2 => chart.start(instance).unwrap(),
                    _ => {
                        (forced, moved) =
                            (forced + 1, moved + usize::from(!chart.is_active(instance, target).unwrap()));
                        chart.force(instance, target).unwrap();
                        assert!(chart.is_active(instance, target).unwrap());
                    }
                }
            }
            let frames = rng.usize(..4);
            play_legally(&mut chart, &case.tree, &mut rng, frames, "the host's control");
        }
    });
    println!("{forced} forced transitions, {moved} of them to an inactive state");
    assert!(moved * 2 > forced);
}

#[test]
fn the_configuration_is_legal_after_an_edit() {
    let (mut reloads, mut lost) = (0, 0);
    for_each_chart(80, Draws::With, |case| {
        let (mut rng, mut tree) = (case.rng(), case.tree.clone());
        let mut chart = crowd(&case.program, &mut rng);
        play_legally(&mut chart, &tree, &mut rng, 6, "loading");
        let mut shown = Vec::new();
        for _ in 0..3 {
            let source;
            (tree, source) = next_version(&tree, &mut rng);
            shown.push(ShowOnFailure(format!("Version {}:\n{source}", shown.len() + 1)));
            (reloads, lost) = (reloads + 1, lost + lost_states(&chart.reload_memory(FILE, &source).unwrap()));
            bind(&mut chart);
            play_legally(&mut chart, &tree, &mut rng, 6, &format!("reload {}", shown.len()));
        }
    });
    println!("{reloads} reloads took away {lost} active states");
    assert!(lost > reloads);
}

#[test]
fn the_configuration_is_legal_after_loading_a_save_of_another_version() {
    let (mut loads, mut lost) = (0, 0);
    for_each_chart(100, Draws::With, |case| {
        let mut rng = case.rng();
        let mut old = crowd(&case.program, &mut rng);
        let (tree, source) = next_version(&case.tree, &mut rng);
        let _shown = ShowOnFailure(format!("The edited chart:\n{source}"));
        let mut new = crowd(&compile(&source).unwrap(), &mut rng);
        for _ in 0..3 {
            play_legally(&mut old, &case.tree, &mut rng, 4, "loading");
            for (from, to) in old.instances().zip(new.instances().collect::<Vec<_>>()) {
                let unmapped = new.load_save_as(to, &old.save(from).unwrap(), SaveOptions::LOSSY, |entity| entity);
                (loads, lost) = (loads + 1, lost + lost_states(&unmapped.unwrap()));
            }
            play_legally(&mut new, &tree, &mut rng, 4, "a save");
        }
    });
    println!("{loads} saves had {lost} states that were gone");
    assert!(lost * 2 > loads);
}
