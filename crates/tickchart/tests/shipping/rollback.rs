//! Checkpoints, snapshots and checksums.

use tickchart::{Backend, Chart, Checkpoint, Error, LoadOptions};

use crate::scene::{Scene, on_each, options};

const GUARD: &str = include_str!("../../../../benches/guard.sctx");

const GAMBLER: &str = r#"scchart Gambler {
  input string name
  output string mood = "calm"
  output float purse
  initial state Play {
    during do purse += random()
    initial state Low if purse > 1.0 do mood = "keen" go to High
    state High
  }
}"#;

fn create(chart: &mut Chart, count: usize) {
    for _ in 0..count {
        chart.create().unwrap();
    }
}

fn guards(backend: Backend, count: usize) -> Chart {
    let mut chart = Chart::load_memory("guard.sctx", GUARD, &options(backend)).unwrap();
    create(&mut chart, count);
    chart
}

/// Frames whose inputs, spawns and deaths depend on nothing but the frame and the slot. Gives each checksum.
fn play(chart: &mut Chart, frames: std::ops::Range<u32>) -> Vec<u64> {
    let [range, stamina, spotted] = ["range", "stamina", "spotted"].map(|name| chart.find_var(name).unwrap());
    let frame = |frame: u32| {
        create(chart, 7);
        for instance in chart.instances().collect::<Vec<_>>() {
            let noise = (instance.slot() + frame / 3).wrapping_mul(2_654_435_761) >> 8;
            chart.set(instance, range, f64::from(noise % 90)).unwrap();
            chart.set(instance, stamina, f64::from(noise % 97)).unwrap();
            chart.set(instance, spotted, noise % 5 < 3).unwrap();
            match (noise + frame) % 401 {
                0 => chart.destroy(instance).unwrap(),
                1..9 => chart.set_paused(instance, frame.is_multiple_of(2)).unwrap(),
                9..20 => chart.set_time_scale(instance, f64::from(frame % 4)).unwrap(),
                _ => {}
            }
        }
        chart.tick_all(0.2).unwrap();
        chart.checksum()
    };
    frames.map(frame).collect()
}

#[test]
fn replay_after_a_restore_equals_the_first_run() {
    // With `Auto` the small crowd moves from rows to columns between the checkpoint and the restore.
    for (backend, count) in [(Backend::Auto, 0), (Backend::Lanes, 40), (Backend::Lanes, 1000), (Backend::Scalar, 1000)]
    {
        let mut chart = guards(backend, count);
        play(&mut chart, 0..1);
        let early = chart.checkpoint().unwrap();
        let first = play(&mut chart, 1..30);
        let late = chart.checkpoint().unwrap();
        let second = play(&mut chart, 30..40);
        chart.restore(&early).unwrap();
        assert_eq!(play(&mut chart, 1..30), first);
        chart.restore(&early).unwrap();
        chart.restore(&late).unwrap();
        assert_eq!(play(&mut chart, 30..40), second);
        assert!(first.windows(2).all(|pair| pair[0] != pair[1]));
    }
}

#[test]
fn a_restore_revives_old_handles_and_buries_later_ones() {
    let mut chart = guards(Backend::Auto, 0);
    let old = chart.create().unwrap();
    chart.set_user_value(old, 5).unwrap();
    let checkpoint = chart.checkpoint().unwrap();
    chart.destroy(old).unwrap();
    let later = [(); 2].map(|()| chart.create().unwrap());
    chart.restore(&checkpoint).unwrap();
    assert_eq!(chart.user_value(old).unwrap(), 5);
    chart.destroy(old).unwrap();
    let again = [(); 2].map(|()| chart.create().unwrap());
    assert_eq!(again.map(|instance| instance.slot()), later.map(|instance| instance.slot()));
    assert!(later.iter().all(|instance| !chart.contains(*instance)));
}

#[test]
fn a_checkpoint_fits_only_its_own_chart_and_version() {
    let (mut chart, other) = (guards(Backend::Auto, 1), guards(Backend::Auto, 1));
    let before_reload = chart.checkpoint().unwrap();
    chart.reload_memory("guard.sctx", GUARD).unwrap();
    for checkpoint in [Checkpoint::default(), other.checkpoint().unwrap(), before_reload] {
        assert!(matches!(chart.restore(&checkpoint), Err(Error::InvalidSnapshot(_))));
    }
}

#[test]
fn a_snapshot_moves_a_crowd_to_another_executor() {
    let mut sender = guards(Backend::Lanes, 200);
    let mut receiver = Chart::load_memory("guard.sctx", GUARD, &LoadOptions::default()).unwrap();
    let kept = receiver.create().unwrap();
    play(&mut sender, 0..20);
    receiver.restore_snapshot(&sender.snapshot()).unwrap();
    assert!(receiver.contains(kept));
    let mut third = guards(Backend::Scalar, 500);
    third.restore_snapshot(&receiver.snapshot()).unwrap();
    let expected = play(&mut sender, 20..30);
    assert_eq!((play(&mut receiver, 20..30), play(&mut third, 20..30)), (expected.clone(), expected));
}

#[test]
fn a_snapshot_holds_strings_and_the_random_state() {
    on_each(GAMBLER, |mut scene| {
        for _ in 0..8 {
            scene.set("name", "Åsa").tick(0.0);
        }
        let mut twin = Scene::new(GAMBLER, &options(Backend::Auto));
        twin.chart.restore_instance(twin.actor, &scene.chart.snapshot_instance(scene.actor).unwrap()).unwrap();
        assert_eq!(twin.tick(0.0).get("purse"), scene.tick(0.0).get("purse"));
        assert_eq!([twin.get("name"), twin.get("mood")], ["Åsa".into(), "keen".into()]);
        let sum = |scene: &Scene| scene.chart.instance_checksum(scene.actor).unwrap();
        assert_eq!(sum(&twin), sum(&scene));
        assert_ne!(sum(twin.set("name", "Åse")), sum(&scene));
    });
}

#[test]
fn damaged_and_foreign_data_is_refused_whole() {
    on_each(GAMBLER, |mut scene| {
        let (actor, foreign) = (scene.set("name", "Bo").tick(0.0).actor, guards(Backend::Auto, 1));
        let of = |chart: &Chart| {
            let instance = chart.instance_at(0).unwrap();
            [chart.snapshot(), chart.snapshot_instance(instance).unwrap(), chart.save(instance).unwrap()]
        };
        let (own, others) = (of(&scene.chart), of(&foreign));
        let chart = &mut scene.tick(0.0).chart;
        let (untouched, checkpoint) = (chart.snapshot(), chart.checkpoint().unwrap());
        for (kind, bytes) in own.iter().enumerate() {
            let load = |chart: &mut Chart, bytes: &[u8]| match kind {
                0 => chart.restore_snapshot(bytes),
                1 => chart.restore_instance(actor, bytes),
                _ => chart.load_save(actor, bytes).map(drop),
            };
            let changed =
                |index: usize, mask: u8| [&bytes[..index], &[bytes[index] ^ mask], &bytes[index + 1..]].concat();
            let damaged = (0..bytes.len()).flat_map(|index| [bytes[..index].to_vec(), changed(index, 4)]);
            for bad in damaged.chain([others[kind].clone(), own[(kind + 1) % 3].clone()]) {
                assert!(matches!(load(chart, &bad), Err(Error::InvalidSnapshot(_))));
                assert_eq!(chart.snapshot(), untouched);
            }
            // With its CRC made right again, changed data may load, but only as something that runs.
            for mut forged in (0..bytes.len() - 4).flat_map(|index| [1, 2, 0x80].map(|mask| changed(index, mask))) {
                let (content, check) = forged.split_last_chunk_mut().unwrap();
                *check = crc32fast::hash(content).to_le_bytes();
                match load(chart, &forged) {
                    Ok(()) => chart.tick_all(0.0).unwrap(),
                    Err(_) => assert_eq!(chart.snapshot(), untouched),
                }
                chart.restore(&checkpoint).unwrap();
            }
        }
    });
}
