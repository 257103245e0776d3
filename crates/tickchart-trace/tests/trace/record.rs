use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};

use tickchart::{Chart, Instance, Value};
use tickchart_trace::{Recording, Trace};

use crate::{ORACLE, load, player, replay};

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Vec<u8>>>);

impl Write for Shared {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn dice(seed: u64) -> impl FnMut(u64) -> u64 + Send {
    let mut rng = fastrand::Rng::with_seed(seed);
    move |sides| rng.u64(..sides)
}

/// The oracle in a game, where it is not the first instance.
fn game(seed: u64) -> (Chart, Instance) {
    let mut chart = load(ORACLE);
    let [mut roll, mut refill, mut light] = [1, 2, 3].map(|salt| dice(seed * 4 + salt));
    chart.bind("roll", move |call| call.set_result(roll(6) as i32).unwrap()).unwrap();
    chart.bind("locate", |call| call.set_result([0.1, f64::INFINITY]).unwrap()).unwrap();
    chart.bind("refill", move |call| call.set_argument(refill(2) as usize, refill(100) as i32).unwrap()).unwrap();
    let getter = move |call: &mut tickchart::Call<'_>| call.set_result(light(1000) as f64 / 7.0).unwrap();
    chart.bind_input(chart.find_var("light").unwrap(), getter).unwrap();
    chart.create().unwrap();
    let instance = chart.create().unwrap();
    (chart, instance)
}

fn play(chart: &mut Chart, instance: Instance, steps: usize, die: &mut impl FnMut(u64) -> u64) {
    let [ask, tip] = ["ask", "tip"].map(|name| chart.find_signal(name).unwrap());
    let mut checkpoint = chart.checkpoint().unwrap();
    for _ in 0..steps {
        match die(24) {
            0 => chart.start(instance),
            1 => chart.stop(instance),
            2 | 3 => chart.force(instance, chart.find_state(["Waiting", "Told"][die(2) as usize]).unwrap()),
            4 => chart.reset(instance),
            5 => chart.set_seed(instance, die(1000)),
            6 => chart.set_paused(instance, die(4) == 0),
            7 => chart.set_time_scale(instance, die(4) as f64 / 3.0),
            8 => chart.checkpoint_into(&mut checkpoint),
            9 => chart.restore(&checkpoint),
            10 | 11 => chart.set(instance, chart.find_var("tip_val").unwrap(), die(9) as i32),
            12 | 13 => chart.send(instance, tip, &[Value::Int(die(9) as i32)]),
            14..=16 => chart.send(instance, ask, &[]),
            _ => chart.tick_all(0.1),
        }
        .unwrap();
    }
    chart.set_paused(instance, false).unwrap();
    chart.tick(instance, 0.1).unwrap();
}

/// Returns the trace and the instance's checksum at its end.
fn record(seed: u64) -> (Vec<u8>, u64) {
    let ((mut chart, instance), output, mut die) = (game(seed), Shared::default(), dice(seed));
    play(&mut chart, instance, (seed % 20) as usize, &mut die);
    let recording = Recording::new(&mut chart, instance, output.clone()).unwrap();
    play(&mut chart, instance, 10 + (seed % 7) as usize * 30, &mut die);
    let checksum = chart.instance_checksum(instance).unwrap();
    recording.finish(&mut chart).unwrap();
    play(&mut chart, instance, 5, &mut die);
    (output.0.lock().unwrap().clone(), checksum)
}

#[test]
fn a_replay_ends_where_the_game_did() {
    for seed in 0..100 {
        let ((trace, checksum), mut player) = (record(seed), player(ORACLE));
        player.replay(Trace::json_lines(Path::new("t.jsonl"), &trace[..])).unwrap();
        let instance = player.chart().instances().next().unwrap();
        assert_eq!(player.chart().instance_checksum(instance).unwrap(), checksum, "seed {seed}");
    }
}

#[test]
fn a_recording_outlives_harmless_edits_and_catches_the_others() {
    let (trace, _) = record(6);
    assert!(trace.starts_with(br#"{"version":2,"save":""#));
    let harmless = ORACLE.replace("output float luck", "int spare\n  output float luck");
    assert_eq!(replay(&harmless, "t.jsonl", &trace), replay(ORACLE, "t.jsonl", &trace));
    let message = replay(&ORACLE.replace("tips += val", "tips -= val"), "t.jsonl", &trace).unwrap_err();
    assert!(message.contains("differs in `tips`"), "{message}");
}

#[test]
fn a_full_disk_is_reported_and_the_game_goes_on() {
    let (mut chart, instance) = game(0);
    let recording = Recording::new(&mut chart, instance, io::Cursor::new([0; 16])).unwrap();
    play(&mut chart, instance, 20, &mut dice(0));
    assert_eq!(recording.finish(&mut chart).unwrap_err().kind(), io::ErrorKind::WriteZero);
}
