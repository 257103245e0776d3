//! A save or a snapshot without its checksum, which is added. Whatever loads is played.
#![no_main]

use std::cell::RefCell;

use fastrand::Rng;
use tickchart::{Chart, Checkpoint, Instance, SaveOptions};
use tickchart_fuzz::samples::SAMPLES;
use tickchart_fuzz::{cbor, exercise};

const CHECKSUM_BYTES: usize = 4;

thread_local! {
    static CHARTS: RefCell<Vec<(Chart, Instance, Checkpoint)>> = RefCell::new(
        SAMPLES.iter().map(|sample| {
            let mut chart = sample.load();
            let instance = exercise::populate_and_play(&mut chart);
            let checkpoint = chart.checkpoint().unwrap();
            (chart, instance, checkpoint)
        }).collect()
    );
}

libfuzzer_sys::fuzz_target!(|content: &[u8]| {
    let bytes = [content, &crc32fast::hash(content).to_le_bytes()].concat();
    CHARTS.with_borrow_mut(|charts| {
        // Only the chart that it names gets far.
        for (chart, instance, checkpoint) in charts {
            let is_loaded = chart.load_save_as(*instance, &bytes, SaveOptions::LOSSY, |entity| entity).is_ok()
                || chart.restore_instance(*instance, &bytes).is_ok()
                || chart.restore_snapshot(&bytes).is_ok();
            if is_loaded {
                let snapshot = chart.snapshot();
                assert!(chart.restore_snapshot(&snapshot).is_ok(), "what loaded is no legal state");
                exercise::play(chart);
                chart.restore(checkpoint).unwrap();
            }
        }
    });
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut rng = Rng::with_seed(seed.into());
    let genuine = (rng.u8(..200) == 0).then(|| {
        CHARTS.with_borrow(|charts| {
            let (chart, instance, _) = rng.choice(charts).unwrap();
            let mut bytes = match rng.u8(..3) {
                0 => chart.save(*instance).unwrap(),
                1 => chart.snapshot_instance(*instance).unwrap(),
                _ => chart.snapshot(),
            };
            bytes.truncate(bytes.len() - CHECKSUM_BYTES);
            bytes
        })
    });
    cbor::offer(genuine, data, size, max_size)
});
