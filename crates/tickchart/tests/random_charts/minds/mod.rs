//! Tasks, failure, behaviour trees, lists and messages: each way to run them does what a plain interpreter does.

mod chances;
mod data;
mod game;
mod generate;
mod interpret;
mod patch;
mod print;
mod shrink;
mod tree;

use game::{CROWD, Game};
use generate::generate;
use patch::patched;
use print::print;
use tickchart::{Backend, Chart, InstructionSet, LoadOptions, Program};
use tickchart_codegen::c::Tuning;
use tickchart_test_support::c_compiler::build_kernel;
use tickchart_test_support::random::{ShowOnFailure, chosen_seeds};
use tree::Mind;

use crate::host::{FILE, load, options};
use crate::interpret::Coverage;
use crate::sleep;
use crate::standalone::twin::Twin;

const TICKS: usize = 30;

/// What must come up, and how often in a hundred charts.
const EXPECTED: [(&str, usize); 54] = [
    ("IndexOutOfRange", 2000),
    ("ListFull", 800),
    ("add", 200),
    ("best", 300),
    ("cancelled tasks", 1000),
    ("changes to a better branch", 10),
    ("charts that end by failing", 10),
    ("clear", 60),
    ("contains", 100),
    ("cooldown", 200),
    ("elements assigned", 10),
    ("elements read", 500),
    ("fail to", 800),
    ("failed states", 100),
    ("failures that spread", 100),
    ("fallback", 500),
    ("indexOf", 200),
    ("insert", 100),
    ("interruptions", 20),
    ("inverted", 200),
    ("late answers", 2000),
    ("lists assigned a list", 20),
    ("lists assigned their elements", 100),
    ("lists that a method changes", 70),
    ("lists that a method reads", 500),
    ("loads that start tasks again", 20),
    ("messages", 1000),
    ("optional", 200),
    ("parallel", 500),
    ("race", 600),
    ("random", 200),
    ("reactive fallback", 300),
    ("remove", 20),
    ("removeAt", 20),
    ("repeat", 400),
    ("repeats of no round", 200),
    ("results", 100),
    ("retry", 200),
    ("rounds that wait for the next tick", 400),
    ("score", 500),
    ("sequence", 100),
    ("subtrees", 800),
    ("tasks that fail", 300),
    ("tasks that outlast a quiet load", 10),
    ("tasks that outlast a reload", 7),
    ("tasks that succeed", 300),
    ("timeout", 300),
    ("transitions of branches", 80),
    ("until", 100),
    ("waits", 400),
    ("ways out of a tree", 10),
    ("weight", 100),
    ("when", 1000),
    ("while", 40),
];

fn compile(mind: &Mind) -> Result<Program, String> {
    let chart = Chart::load_memory(FILE, print(mind), &LoadOptions::default()).map_err(|error| error.to_string())?;
    Ok(chart.program().clone())
}

/// Gives the number of charts. `seeds` is how many are tried by default.
fn for_each_mind(seeds: u64, mut check: impl FnMut(u64, &Mind, &Program)) -> usize {
    let check = |seed| {
        let mind = generate(seed);
        let _shown = ShowOnFailure(format!("{}\nThat is the chart of TICKCHART_FIRST_SEED={seed}.", print(&mind)));
        check(seed, &mind, &compile(&mind).unwrap_or_else(|error| panic!("{error}")));
    };
    chosen_seeds(seeds).map(check).count()
}

fn play(chart: Chart, mind: &Mind, seed: u64, is_disrupted: bool, coverage: &mut Coverage) -> Result<(), String> {
    let mut game = Game::new(chart, mind, CROWD, seed);
    for tick in 0..TICKS {
        game.answer()?;
        if is_disrupted && tick > 0 {
            game.disrupt();
        }
        game.tick(coverage).map_err(|difference| format!("tick {tick}, {difference}"))?;
    }
    Ok(())
}

#[test]
fn the_executors_agree_with_the_interpreter_through_saves() {
    let mut coverage = Coverage::new();
    let charts = for_each_mind(100, |seed, mind, program| {
        let mut options = options([Backend::Lanes, Backend::Scalar, Backend::Scalar][seed as usize % 3]);
        options.optimise = seed % 3 < 2;
        let Err(difference) = play(load(program, &options), mind, seed, true, &mut coverage) else { return };
        let difference_in =
            |mind: &Mind| play(load(&compile(mind).ok()?, &options), mind, seed, true, &mut Coverage::new()).err();
        let small = shrink::shrink(mind, |mind| difference_in(mind).is_some());
        panic!("{difference}\n\nMade smaller: {}\n{}", difference_in(&small).unwrap(), print(&small));
    });
    println!("{} ticks: {coverage:#?}", charts * CROWD * TICKS);
    for (behaviour, least) in EXPECTED {
        let count = coverage.get(behaviour).copied().unwrap_or(0);
        assert!(count * 100 >= least * charts, "only {count} {behaviour} in {charts} charts");
    }
}

/// Gives how many tasks were running during a patch.
fn play_with_patches(mind: &Mind, releases: &[Program; 2], seed: u64) -> Result<usize, String> {
    let (mut game, mut tasks) = (Game::new(load(&releases[0], &options(Backend::Auto)), mind, CROWD, seed), 0);
    for patch in 1..=6 {
        for _ in 0..5 {
            game.answer()
                .and_then(|()| game.tick(&mut Coverage::new()))
                .map_err(|it| format!("before patch {patch}, {it}"))?;
        }
        let lost = game.chart.reload_program(releases[patch % 2].clone()).unwrap();
        if !lost.is_empty() {
            return Err(format!("patch {patch} loses {lost:?}"));
        }
        tasks += game.actors.iter().map(|(_, interpreter)| interpreter.running().len()).sum::<usize>();
    }
    Ok(tasks)
}

#[test]
fn a_game_goes_on_through_patches_that_keep_the_meaning() {
    let mut tasks = 0;
    let charts = for_each_mind(30, |seed, mind, program| {
        let releases = [program.clone(), compile(&patched(mind, seed)).unwrap()];
        tasks += play_with_patches(mind, &releases, seed).unwrap_or_else(|difference| {
            let difference_in = |mind: &Mind| {
                play_with_patches(mind, &[compile(mind).ok()?, compile(&patched(mind, seed)).ok()?], seed).err()
            };
            let small = shrink::shrink(mind, |mind| difference_in(mind).is_some());
            panic!(
                "{difference}\n\nMade smaller and patched: {}\n{}",
                difference_in(&small).unwrap(),
                print(&patched(&small, seed))
            );
        });
    });
    assert!(tasks >= 3 * charts, "only {tasks} tasks ran during the patches of {charts} charts");
}

#[test]
fn a_native_kernel_agrees_with_the_interpreter() {
    let sets: Vec<_> = InstructionSet::supported().collect();
    for_each_mind(2, |seed, mind, program| {
        let mut chart = load(program, &options(Backend::Native));
        let kernel = build_kernel(&chart, Tuning::BuildTime, sets[seed as usize % sets.len()]);
        chart.attach_native_kernel(kernel).unwrap();
        play(chart, mind, seed, false, &mut Coverage::new()).unwrap_or_else(|difference| panic!("{difference}"));
    });
}

#[test]
fn standalone_c_agrees_with_the_interpreter() {
    for_each_mind(6, |seed, mind, program| {
        let (mut game, mut twin) =
            (Game::new(load(program, &options(Backend::Scalar)), mind, 1, seed), Twin::default());
        let instance = game.actors[0].0;
        game.chart.record(instance, twin.recorder()).unwrap();
        for _ in 0..TICKS {
            game.answer()
                .and_then(|()| game.tick(&mut Coverage::new()))
                .unwrap_or_else(|difference| panic!("{difference}"));
            twin.observe(&game.chart, instance);
        }
        twin.check(&game.chart);
    });
}

#[test]
fn minds_have_the_same_bits_with_and_without_sleep() {
    let mut tally = sleep::Tally::default();
    for_each_mind(20, |seed, _, program| {
        let load = |options: &LoadOptions| Chart::from_program(program.clone(), options).unwrap();
        sleep::play(load, &sleep::variant(seed), (24, 80), seed, &mut tally);
    });
    tally.assert_at_least(10);
}
