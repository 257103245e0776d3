//! Files that a release wrote, which every later version must open. Never change those in `tests/released`; when a
//! release changes a format, add a folder for it.
//!
//! Each chart has its `.tick` file, a recording that begins in the middle of a run, and the save from that run's end.

use std::fs;
use std::path::Path;

use tickchart::{Chart, LoadOptions};
use tickchart_trace::{DEFAULT_DELTA_TIME, Player, Trace};

const CHARTS: [&str; 5] =
    ["0.1/smith.sctx", "0.1/light_bulb.scxml", "0.1/diver.scmx", "0.1/stair_light.fsm", "0.1/miner.behavior"];

#[test]
fn recordings_and_saves_fit_the_compiled_chart_and_the_source_as_it_compiles_today() {
    for source in CHARTS.map(|name| Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(name)) {
        for path in [source.with_extension("tick"), source.clone()] {
            let load = || Chart::load_file(&path, &LoadOptions::default()).unwrap();
            let mut player = Player::new(load(), DEFAULT_DELTA_TIME).unwrap();
            let recording = Trace::open(&source.with_extension("jsonl")).unwrap();
            assert_eq!(player.replay(recording).map(drop).map_err(|error| error.to_string()), Ok(()), "{path:?}");

            let mut chart = load();
            let instance = chart.create().unwrap();
            let unmapped = chart.load_save(instance, &fs::read(source.with_extension("save")).unwrap());
            assert_eq!(unmapped.unwrap(), [], "{path:?}");
            let replayed = player.chart().instance_checksum(player.instance());
            assert_eq!(chart.instance_checksum(instance).unwrap(), replayed.unwrap(), "{path:?}");
        }
    }
}
