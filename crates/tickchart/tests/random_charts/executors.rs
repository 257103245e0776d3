//! How a chart is run or stored makes no difference to what it does.

use std::collections::HashSet;

use fastrand::Rng;
use tickchart::{Backend, Chart, InstructionSet, Subscription};
use tickchart_test_support::c_compiler::build_kernel;
use tickchart_test_support::random::Choose;

use tickchart_codegen::c::Tuning;

use crate::cases::{Case, for_each_chart};
use crate::generate::Draws;
use crate::host::{
    FILE, assert_same, churn, connect, frame_time, load, options, play_frame, stimulate, stimuli, views, views_of,
};

/// How unlike each other the instances were.
#[derive(Default)]
struct Variety {
    instance_ticks: usize,
    frames: usize,
    configurations: usize,
}

/// Plays the same game in each chart, and compares them with the first after every frame.
fn play_together(charts: &mut [Chart], case: &Case, crowd: usize, frames: usize, variety: &mut Variety) {
    let mut rng = case.rng();
    charts.iter_mut().for_each(|chart| (0..crowd).for_each(|_| _ = chart.create().unwrap()));
    for frame in 0..frames {
        let (seed, mut expected) = (rng.u64(..), None::<Vec<_>>);
        for (index, chart) in charts.iter_mut().enumerate() {
            let mut rng = Rng::with_seed(seed);
            churn(chart, &mut rng);
            play_frame(chart, &case.tree, &mut rng);
            let views = views(chart);
            match &expected {
                Some(expected) => assert_same(expected, &views, format_args!("frame {frame}, chart {index}")),
                None => expected = Some(views),
            }
        }
        let views = expected.unwrap();
        variety.frames += 1;
        variety.instance_ticks += views.len();
        variety.configurations += views.iter().map(|view| &view.states).collect::<HashSet<_>>().len();
    }
}

fn check_executors(single_precision: bool) {
    let (sets, mut variety): (Vec<_>, _) = (InstructionSet::supported().collect(), Variety::default());
    for_each_chart(60, Draws::With, |case| {
        let mut all = [Backend::Scalar, Backend::Scalar, Backend::Lanes].map(options);
        all[0].optimise = false;
        all[2].instruction_set = Some(sets[case.seed as usize % sets.len()]);
        all.iter_mut().for_each(|options| options.single_precision = single_precision);
        // A mask word holds 64 instances, and a block 1,024.
        let (crowd, frames) = if case.seed % 15 == 7 { (1030, 6) } else { (case.rng().pick(&[20, 30, 62, 70]), 20) };
        let mut charts = all.map(|options| load(&case.program, &options));
        // Without reports between the statements, lanes take more shortcuts.
        if case.seed % 4 < 2 {
            charts.iter_mut().for_each(|chart| chart.subscribe(Subscription::default()).unwrap());
        }
        play_together(&mut charts, case, crowd, frames, &mut variety);
    });
    let Variety { instance_ticks, frames, configurations } = variety;
    println!("{instance_ticks} instance ticks; {configurations} different configurations in {frames} frames");
    assert!(configurations >= 8 * frames, "the instances are too much alike: {configurations} in {frames} frames");
}

#[test]
fn the_executors_agree_in_double_precision() {
    check_executors(false);
}

#[test]
fn the_executors_agree_in_single_precision() {
    check_executors(true);
}

#[test]
fn a_native_kernel_agrees_with_the_interpreter() {
    let mut variety = Variety::default();
    let sets: Vec<_> = InstructionSet::supported().collect();
    for_each_chart(8, Draws::With, |case| {
        let mut all = [Backend::Scalar, Backend::Native].map(options);
        all.iter_mut().for_each(|options| options.single_precision = case.seed % 2 == 0);
        let mut charts = all.map(|options| load(&case.program, &options));
        // A kernel for speed has a second tick, for hosts that subscribe to nothing.
        let tuning = if case.seed % 4 < 2 { Tuning::Speed } else { Tuning::BuildTime };
        let kernel = build_kernel(&charts[1], tuning, sets[case.seed as usize % sets.len()]);
        charts[1].attach_native_kernel(kernel).unwrap();
        if tuning == Tuning::Speed {
            charts.iter_mut().for_each(|chart| chart.subscribe(Subscription::default()).unwrap());
        }
        let (crowd, frames) = if case.seed % 10 == 7 { (1030, 6) } else { (70, 20) };
        play_together(&mut charts, case, crowd, frames, &mut variety);
        assert!(charts[1].native_kernel().is_some());
    });
    assert!(variety.configurations >= 4 * variety.frames);
}

#[test]
fn the_number_of_threads_changes_nothing() {
    for_each_chart(4, Draws::With, |case| {
        let backend = [Backend::Lanes, Backend::Scalar][case.seed as usize % 2];
        let mut charts = [1, 2, 3].map(|threads| (threads, load(&case.program, &options(backend))));
        charts.iter_mut().for_each(|(_, chart)| (0..2100).for_each(|_| _ = chart.create().unwrap()));
        for frame in 0..3 {
            let [expected, others @ ..] = charts.each_mut().map(|(threads, chart)| {
                let mut rng = Rng::with_seed(case.seed << 8 | frame);
                churn(chart, &mut rng);
                for instance in chart.instances().collect::<Vec<_>>() {
                    stimulate(chart, instance, &case.tree, &stimuli(&case.tree, &mut rng));
                }
                let tick = chart.begin_tick(frame_time(&mut rng), *threads).unwrap();
                let jobs = tick.jobs();
                assert_eq!(jobs.count().max(1), *threads);
                std::thread::scope(|scope| {
                    (0..jobs.count()).rev().for_each(|job| _ = scope.spawn(move || jobs.run(job)))
                });
                tick.end();
                views(chart)
            });
            others.iter().for_each(|views| assert_same(&expected, views, format_args!("frame {frame}")));
        }
    });
}

#[test]
fn a_stored_chart_behaves_as_its_source() {
    let mut variety = Variety::default();
    for_each_chart(60, Draws::With, |case| {
        let options = options(Backend::Auto);
        let source = Chart::load_memory(FILE, &case.source, &options).unwrap();
        let stored = Chart::load_memory("random.tick", case.program.to_bytes(), &options).unwrap();
        let mut charts = [source, stored];
        charts.iter_mut().for_each(connect);
        play_together(&mut charts, case, 6, 20, &mut variety);
    });
    println!("{} instance ticks", variety.instance_ticks);
    assert!(variety.configurations >= 2 * variety.frames);
}

#[test]
fn an_instance_depends_neither_on_the_others_nor_on_tick_order() {
    const CROWD: usize = 10;
    for_each_chart(60, Draws::With, |case| {
        let mut rng = case.rng();
        let mut together = load(&case.program, &options(Backend::Lanes));
        let mut apart = load(&case.program, &options(rng.pick(&[Backend::Lanes, Backend::Scalar])));
        // The twins stand in other slots, among strangers, some of which have been used before.
        let mut places: Vec<_> = (0..3 * CROWD).map(|_| apart.create().unwrap()).collect();
        (0..3).for_each(|_| play_frame(&mut apart, &case.tree, &mut rng));
        rng.shuffle(&mut places);
        places.drain(..CROWD).for_each(|instance| apart.destroy(instance).unwrap());
        let mut twins: Vec<_> = (0..CROWD).map(|_| apart.create().unwrap()).collect();
        rng.shuffle(&mut twins);
        let mut pairs: Vec<_> = twins.into_iter().map(|twin| (together.create().unwrap(), twin)).collect();
        for &(original, twin) in &pairs {
            let seed = rng.u64(..);
            together.set_seed(original, seed).unwrap();
            apart.set_seed(twin, seed).unwrap();
        }
        for frame in 0..20 {
            let seconds = frame_time(&mut rng);
            let mut twin_views = vec![None; CROWD];
            rng.shuffle(&mut pairs);
            for &(original, twin) in &pairs {
                let stranger = rng.pick(&places);
                stimulate(&mut apart, stranger, &case.tree, &stimuli(&case.tree, &mut rng));
                apart.tick(stranger, frame_time(&mut rng)).unwrap();
                let stimuli = stimuli(&case.tree, &mut rng);
                stimulate(&mut together, original, &case.tree, &stimuli);
                stimulate(&mut apart, twin, &case.tree, &stimuli);
                apart.tick(twin, seconds).unwrap();
                twin_views[original.slot() as usize] = views_of(&apart, [twin]).pop();
            }
            together.tick_all(seconds).unwrap();
            let twin_views: Vec<_> = twin_views.into_iter().flatten().collect();
            assert_same(&views(&together), &twin_views, format_args!("frame {frame}"));
        }
    });
}
