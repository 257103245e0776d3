//! Traces of all three formats, played on the chart that the first line names.
#![no_main]

use std::path::Path;

use tickchart_fuzz::samples::split_off_sample;
use tickchart_trace::{Player, Trace};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((sample, text)) = split_off_sample(input) else { return };
    for path in ["t.jsonl", "t.ktrace", "t.eso"].map(Path::new) {
        let mut player = None;
        let trace = Trace::read(path, text).map_err(|error| error.to_string());
        for tick in trace.into_iter().flatten().take(40).map_while(|tick| tick.map_err(|error| error.to_string()).ok())
        {
            let player = player.get_or_insert_with(|| Player::new(sample.load(), 0.25).unwrap());
            if let Ok((report, difference)) = player.step_and_compare(&tick, path).map_err(|error| error.to_string()) {
                drop((report.to_json(), report.events(), difference.map(|error| error.to_string())));
                drop(tick.to_step().map(|step| step.to_json()));
            }
        }
    }
});
