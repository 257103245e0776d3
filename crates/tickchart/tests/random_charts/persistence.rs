//! Going back, saving and reloading lose nothing.

use fastrand::Rng;
use tickchart::{Backend, Chart, Phase, SaveOptions};
use tickchart_test_support::random::Choose;

use crate::cases::{Case, for_each_chart};
use crate::generate::Draws;
use crate::host::{FILE, View, assert_same, churn, load, options, play_frame, views};

const CROWD: usize = 8;
const FRAMES: usize = 12;

/// A chart in the middle of a game. The same seed gives the same one.
fn under_way(case: &Case, backend: Backend) -> Chart {
    let (mut chart, mut rng) = (load(&case.program, &options(backend)), case.rng());
    (0..CROWD).for_each(|_| _ = chart.create().unwrap());
    let frames = rng.usize(1..=15);
    play(&mut chart, case, rng, frames);
    chart
}

fn play(chart: &mut Chart, case: &Case, mut rng: Rng, frames: usize) -> Vec<Vec<View>> {
    let frame = |_| {
        churn(chart, &mut rng);
        play_frame(chart, &case.tree, &mut rng);
        views(chart)
    };
    (0..frames).map(frame).collect()
}

#[track_caller]
fn assert_same_future(chart: &mut Chart, case: &Case, expected: &[Vec<View>], after: &str) {
    for (frame, views) in play(chart, case, Rng::with_seed(case.seed), FRAMES).iter().enumerate() {
        assert_same(&expected[frame], views, format_args!("frame {frame} after {after}"));
    }
}

fn backends(case: &Case) -> (Backend, Backend) {
    if case.seed.is_multiple_of(2) { (Backend::Lanes, Backend::Scalar) } else { (Backend::Scalar, Backend::Lanes) }
}

fn uninterrupted(case: &Case) -> Vec<Vec<View>> {
    play(&mut under_way(case, backends(case).0), case, Rng::with_seed(case.seed), FRAMES)
}

#[test]
fn restoring_and_replaying_equals_the_uninterrupted_run() {
    let mut detours = 0;
    let charts = for_each_chart(80, Draws::With, |case| {
        let (expected, (backend, other_backend)) = (uninterrupted(case), backends(case));
        let mut chart = under_way(case, backend);
        let (checkpoint, snapshot, checksum) = (chart.checkpoint().unwrap(), chart.snapshot(), chart.checksum());
        play(&mut chart, case, Rng::with_seed(case.seed + 1), 6);
        detours += usize::from(chart.checksum() != checksum);
        chart.restore(&checkpoint).unwrap();
        assert_eq!(chart.checksum(), checksum);
        assert_same_future(&mut chart, case, &expected, "a checkpoint");

        let mut peer = load(&case.program, &options(other_backend));
        peer.restore_snapshot(&snapshot).unwrap();
        assert_eq!(peer.checksum(), checksum);
        assert_same_future(&mut peer, case, &expected, "a snapshot");
    });
    assert_eq!(detours, charts, "some restores had nothing to undo");
}

#[test]
fn reloading_the_same_source_changes_nothing() {
    for_each_chart(80, Draws::With, |case| {
        let mut chart = under_way(case, backends(case).0);
        let checksum = chart.checksum();
        assert_eq!(chart.reload_memory(FILE, &case.source).unwrap(), []);
        assert_eq!(chart.checksum(), checksum);
        assert_same_future(&mut chart, case, &uninterrupted(case), "a reload");
    });
}

#[test]
fn a_save_or_an_instance_snapshot_brings_an_instance_back() {
    for_each_chart(80, Draws::With, |case| {
        let (mut chart, mut rng) = (under_way(case, backends(case).0), case.rng());
        let keep = |it| (it, chart.save(it).unwrap(), chart.snapshot_instance(it).unwrap());
        let kept: Vec<_> = chart.instances().map(keep).collect();
        (0..4).for_each(|_| play_frame(&mut chart, &case.tree, &mut rng));
        for (instance, save, snapshot) in kept {
            // An instance that has not started keeps the parameters that it was given meanwhile.
            if rng.percent(50) && chart.phase(instance).unwrap() != Phase::Reset {
                assert_eq!(chart.load_save_as(instance, &save, SaveOptions::QUIET, |entity| entity).unwrap(), []);
            } else {
                chart.restore_instance(instance, &snapshot).unwrap();
            }
        }
        assert_same_future(&mut chart, case, &uninterrupted(case), "loading");
    });
}
