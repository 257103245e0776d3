//! What the executors for crowds share, skip, delay or fuse changes no result. They do most of that in full blocks
//! and for hosts that subscribe to little, which the random charts seldom bring together.

use fastrand::Rng;
use tickchart::{Backend, Chart, InstructionSet};
use tickchart_test_support::c_compiler::build_optimised_kernel;

use crate::host::{assert_same, churn, options, views};

/// A region in which a superstate advances a time behind a strong abort, and does `inside`.
fn clocked(name: &str, inside: &str) -> String {
    let region = "
  region In_@ {
    float @ = 0.0
    initial state Rest { during do @ += deltaT }
    if x > 0.5 do @ = 0.0 go to Work
    if @ >= 1.0 go to Pause
    state Pause { during do @ += deltaT }
    if y > 0.3 do @ = 0.25 go to Rest
    state Work {
      during do @ += deltaT
      initial state First { INSIDE }
      if y > 0.6 go to Second
      state Second
      if y < 0.2 go to First
    }
    if x < 0.2 do seen_@ = @ abort to Pause
  }";
    region.replace("INSIDE", inside).replace('@', name)
}

fn source() -> String {
    // More transitions than the queue of stores holds.
    let switches: String = (0..36)
        .map(|index| {
            let threshold = f64::from(index) / 40.0;
            format!(
                "region Switch{index} {{
                   initial state Off if x > {threshold:?} do level{index} = 7; gain{index} = {threshold:?} go to On
                   state On if y > {threshold:?} go to Off
                 }}\n"
            )
        })
        .collect();
    let declared: String = (0..36).map(|index| format!("output int level{index} output float gain{index}\n")).collect();
    let clocks = [
        clocked("unread", "during do seen_unread = x"),
        clocked("read", "during do seen_read = read"),
        clocked("tested", "during if tested > 0.5 do seen_tested = y"),
    ];
    format!(
        "scchart Shortcuts {{
  input float x, y
  output float seen_unread, seen_read, seen_tested, stored, sum, drift, mixed, echoed
  output int count
  output bool differs, flag
  {declared}{}{switches}
  region Reader {{ initial state Reading {{ during do echoed = stored + gain35 }} }}
  region Numbers {{
    initial state Low
    if x > 0.4 do stored = 2.0; count++; sum = stored * 3.0 + 1.0 go to High
    state High {{ during do drift = drift + y * deltaT; mixed = 2.0 - (x * y + x * 0.5); differs = x != y }}
    if flag && y > 0.7 do flag = false; count = 3; flag = true; stored = 1.0; stored += x go to Low
    if y < 0.3 do count = 5; flag = !flag; sum = 0.5 * sum + stored go to High
  }}
}}",
        clocks.concat()
    )
}

fn play(chart: &mut Chart, seed: u64) {
    let (mut rng, inputs) = (Rng::with_seed(seed), ["x", "y"].map(|name| chart.find_var(name).unwrap()));
    // It gives instances time scales of their own, which the fastest loops do without.
    if seed >= 8 {
        (0..8).for_each(|_| churn(chart, &mut rng));
    }
    for instance in chart.instances().collect::<Vec<_>>() {
        inputs.iter().for_each(|input| chart.set(instance, *input, rng.usize(..16) as f64 / 16.0).unwrap());
    }
    chart.tick_all(0.3).unwrap();
}

fn check(single_precision: bool) {
    let load = |backend, set: Option<InstructionSet>| {
        let mut options = options(backend);
        (options.single_precision, options.instruction_set, options.optimise) = (single_precision, set, set.is_some());
        let mut chart = Chart::load_memory("shortcuts.sctx", source(), &options).unwrap_or_else(|it| panic!("{it}"));
        (0..1100).for_each(|_| _ = chart.create().unwrap());
        chart
    };
    let mut charts: Vec<_> = InstructionSet::supported().map(|set| load(Backend::Lanes, Some(set))).collect();
    let set = InstructionSet::supported().last().filter(|_| single_precision).unwrap_or(InstructionSet::Portable);
    let mut native = load(Backend::Native, Some(set));
    native.attach_native_kernel(build_optimised_kernel(&native, set)).unwrap();
    charts.push(native);
    let mut plain = load(Backend::Scalar, None);
    for frame in 0..12 {
        play(&mut plain, frame);
        let expected = views(&plain);
        for (index, chart) in charts.iter_mut().enumerate() {
            play(chart, frame);
            assert_same(&expected, &views(chart), format_args!("frame {frame}, chart {index}"));
        }
    }
}

#[test]
fn shortcuts_change_nothing_in_single_precision() {
    check(true);
}

#[test]
fn shortcuts_change_nothing_in_double_precision() {
    check(false);
}
