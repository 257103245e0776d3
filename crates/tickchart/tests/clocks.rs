//! Clocks over long runs. One great delta time stands for the hours before the ticks that are looked at.

#![cfg(feature = "compiler")]
#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests")]

#[path = "random_charts/standalone/twin.rs"]
mod twin;

use std::iter::repeat_n;

use tickchart::program::{FaultKind, Role};
use tickchart::{Backend, Chart, EventKind, Instance, InstructionSet, LoadOptions, Subscription, Value};
use tickchart_codegen::c::Tuning;
use tickchart_test_support::c_compiler::build_kernel;

const FRAME: f64 = 1.0 / 144.0;

/// From here on, adding a frame to a 32-bit float changes nothing.
const LATE: f64 = 200_000.0;

/// Charts that wait for 200,010 seconds and then enter `Over`.
const WAITS: [(&str, &str); 8] = [
    ("clock.sctx", "scchart W { clock t  initial state A  if t >= 200010 go to Over  state Over }"),
    (
        "local.sctx",
        "@NoSleep scchart W { initial state P { clock t  initial state A  if t >= 200010 go to Over  state Over } }",
    ),
    ("after.sctx", "scchart W { initial state A  if after(200010.19) go to Over  state Over }"),
    ("unit.sctx", "@TimeUnit min\nscchart W { initial state A  if timeInState() >= 3333.5 go to Over  state Over }"),
    (
        "period.sctx",
        "scchart W { bool due  initial state A { period 200010  during do due = true }  if due go to Over  state Over }",
    ),
    (
        "send.scxml",
        r#"<scxml xmlns="http://www.w3.org/2005/07/scxml"><state id="A"><onentry>
           <send event="long" delay="400010s"/><send event="short" delay="5s"/><send event="half" delay="200000s"/>
           <send event="over" delay="200010s"/></onentry><transition event="over" target="Over"/></state>
           <state id="Over"/></scxml>"#,
    ),
    (
        "time.fsm",
        "[MACHINE]\nINITIAL = A\n[STATE_0]\nSTATE = A\nCONDITION_0_VAR = STATE_TIME\nCONDITION_0_FUNC = >=\n\
         CONDITION_0_VAL = 200010\nOUTPUT_STATE_0 = Over\n[STATE_1]\nSTATE = Over\n",
    ),
    (
        "idle.behavior",
        "behavior A\nbegin\n  sequence\n    idle 200010.19\n    stack \"Over\"\nend\n\
         behavior Over\nbegin\n  sequence\n    idle 1000\nend\n",
    ),
];

fn single() -> LoadOptions {
    let mut options = LoadOptions::default();
    options.single_precision = true;
    options
}

struct Run {
    chart: Chart,
    instance: Instance,
}

impl Run {
    fn of(mut chart: Chart) -> Self {
        let instance = chart.create().unwrap();
        chart.tick(instance, 0.0).unwrap();
        Self { chart, instance }
    }

    fn new(text: &str) -> Self {
        Self::of(Chart::load_memory("test.sctx", text, &LoadOptions::default()).unwrap())
    }

    /// Gives the number of times that a clock's overflow was reported.
    fn tick(&mut self, count: usize, delta_time: f64) -> usize {
        let tick = |_| {
            self.chart.tick(self.instance, delta_time).unwrap();
            let kind = |event| {
                if let EventKind::Fault(id) = event { Some(self.chart.program().faults[id.index()].kind) } else { None }
            };
            self.chart.events().iter().filter(|event| kind(event.kind) == Some(FaultKind::ClockOverflow)).count()
        };
        (0..count).map(tick).sum()
    }

    fn get(&self, name: &str) -> Value<'_> {
        self.chart.get(self.instance, self.chart.find_var(name).unwrap()).unwrap()
    }

    fn set(&mut self, name: &str, value: impl Into<Value<'static>>) {
        self.chart.set(self.instance, self.chart.find_var(name).unwrap(), value).unwrap();
    }

    fn is_in(&self, name: &str) -> bool {
        let mut states = self.chart.states();
        states.any(|(id, state)| state.name == name && self.chart.is_active(self.instance, id).unwrap())
    }
}

#[test]
fn a_single_precision_clock_neither_drifts_nor_stops() {
    let mut run = Run::new("@SinglePrecision scchart Watch { output clock t }");
    run.tick(144 * 3600, FRAME);
    assert!((run.get("t").as_float().unwrap() - 3600.0).abs() < 0.001, "{:?}", run.get("t"));
    run.tick(1, LATE - 3600.0);
    run.tick(1440, FRAME);
    assert_eq!(run.get("t"), Value::Float(LATE + 10.0));
    run.tick(1, 1e39);
    run.tick(2, FRAME);
    assert_eq!(run.get("t"), Value::Float(f64::INFINITY));
}

#[test]
fn each_format_ends_a_long_wait_on_time_under_the_load_option() {
    for (name, text) in WAITS {
        let compiled = Chart::load_memory(name, text, &LoadOptions::default()).unwrap().program().to_bytes();
        for (name, bytes) in [(name, text.as_bytes()), ("compiled.tick", &compiled)] {
            // A clock is large at the end of a wait, and a countdown at its beginning.
            let mut run = Run::of(Chart::load_memory(name, bytes, &single()).unwrap());
            run.tick(1440, FRAME);
            run.tick(1, LATE - 10.0);
            run.tick(1435, FRAME);
            assert!(!run.is_in("Over"), "{name} is early: {text}");
            run.tick(10, FRAME);
            assert!(run.is_in("Over"), "{name} is late: {text}");
        }
    }
}

#[test]
fn a_short_period_keeps_its_rhythm() {
    let mut run = Run::new("@SinglePrecision scchart Drum { output int beats  period 3  during do beats++ }");
    run.tick(1000 * 900 - 1, 0.001);
    assert_eq!(run.get("beats"), Value::Int(299));
    run.tick(2, 0.001);
    assert_eq!(run.get("beats"), Value::Int(300));
}

#[test]
fn a_new_value_leaves_nothing_of_the_old_one() {
    let text =
        "@SinglePrecision scchart Watch { input bool zero  input float from  input clock given  output clock own, copy
                initial state A  if zero do own = 0; copy = from go to A }";
    let mut run = Run::new(text);
    run.tick(1, LATE);
    run.tick(1, FRAME);
    run.set("given", 1.0);
    run.set("from", 1.0);
    run.set("zero", true);
    run.tick(1, 0.0);
    run.set("zero", false);
    run.tick(1, 0.5);
    assert_eq!(["own", "copy", "given"].map(|name| run.get(name)), [0.5, 1.5, 1.5].map(Value::Float));
}

#[test]
fn only_a_clock_that_may_matter_when_long_takes_more_room() {
    let carries = |inside: &str, options: &LoadOptions| {
        let text = format!(
            "scchart C {{ input float x  output float y  initial state P {{ clock t  initial state A  {inside} }} }}"
        );
        let chart = Chart::load_memory("c.sctx", text, options).unwrap();
        let mut again = chart.program().clone();
        again.steady_clocks();
        assert_eq!(&again, chart.program());
        again.registers.iter().filter(|register| register.role == Role::Carry).count()
    };
    for short in ["if t >= 2 do t = 0 go to A", "if t > 0.5 && after(3) go to A"] {
        assert_eq!(carries(short, &single()), 0, "{short}");
    }
    for long in
        ["if t >= 60 go to A", "if t >= x go to A", "if t >= 1 do y = t go to A", "if t >= 1 do t = -900 go to A"]
    {
        assert_eq!([carries(long, &single()), carries(long, &LoadOptions::default())], [1, 0], "{long}");
    }
}

#[test]
fn an_int_clock_stops_at_the_end_and_its_comparisons_stay_right() {
    let mut run = Run::new(
        "@IntegerClockType @TimeUnit us scchart Gate { input bool open  input int wait  clock t
         initial state Shut  if open && t > wait && t >= 5 && after(9) go to Open  if t < 0 go to Wrong
         state Open  state Wrong }",
    );
    run.set("wait", 2_000_000_000);
    assert_eq!(run.tick(5000, 1.0), 0);
    assert_eq!(run.get("t"), Value::Int(i32::MAX));
    run.set("open", true);
    assert_eq!(run.tick(1, 1.0), 0);
    assert!(run.is_in("Open"));
}

#[test]
fn any_other_use_of_a_stopped_int_clock_is_a_fault() {
    let chart = |declarations: &str, transition: &str| {
        Run::new(&format!(
            "@IntegerClockType @TimeUnit us scchart C {{ input bool now  output int seen  {declarations}
             initial state A  {transition} go to B  state B }}"
        ))
    };
    for (declarations, transition) in [
        ("", "if now do seen = timeInState()"),
        ("clock t", "if now do t -= 1000"),
        ("clock t", "if now do seen = t / 1000"),
    ] {
        let mut run = chart(declarations, transition);
        assert_eq!(run.tick(3000, 1.0), 0, "{transition}");
        run.set("now", true);
        assert_eq!(run.tick(1, 1.0), 1, "{transition}");
    }
    for (declarations, transition) in
        [("output clock t", "if now"), ("clock t, u", "if now || t > u"), ("", "if after(3000000000.0)")]
    {
        let mut run = chart(declarations, transition);
        assert_eq!(run.tick(2147, 1.0), 0, "{declarations} {transition}");
        assert!(run.tick(1, 1.0) > 0, "{declarations} {transition}");
    }
}

#[test]
fn an_int_clock_loses_no_fraction() {
    let text = "@IntegerClockType scchart Watch { output clock t }";
    let mut run = Run::of(Chart::load_memory("watch.sctx", text, &single()).unwrap());
    run.tick(1000 * 900 - 1, 0.001);
    assert_eq!(run.get("t"), Value::Int(899));
    run.tick(2, 0.001);
    assert_eq!(run.get("t"), Value::Int(900));
}

#[test]
fn every_executor_and_standalone_c_keep_the_same_time() {
    let ints = "@IntegerClockType @TimeUnit us scchart W { output clock t  output int n  during do n = t / 1000 }";
    let frames = || repeat_n(FRAME, 40);
    for (name, text) in [WAITS[0], WAITS[4], WAITS[5], WAITS[7], ("ints.sctx", ints)] {
        let [mut scalar, lanes, mut native] = [Backend::Scalar, Backend::Lanes, Backend::Native].map(|backend| {
            let mut options = single();
            (options.backend, options.optimise) = (backend, backend != Backend::Scalar);
            Chart::load_memory(name, text, &options).unwrap()
        });
        native.attach_native_kernel(build_kernel(&native, Tuning::Speed, InstructionSet::Portable)).unwrap();
        scalar.subscribe(Subscription::all()).unwrap();
        let (mut charts, mut twin) = ([scalar, lanes, native], twin::Twin::default());
        let [instance, ..] = charts.each_mut().map(|chart| chart.create().unwrap());
        charts[0].record(instance, twin.recorder()).unwrap();
        for delta_time in frames().chain([LATE + 9.6]).chain(frames()) {
            charts.iter_mut().for_each(|chart| chart.tick_all(delta_time).unwrap());
            assert_eq!(charts.each_ref().map(Chart::checksum), [charts[0].checksum(); 3], "{name}");
            twin.observe(&charts[0], instance);
        }
        twin.check(&charts[0]);
    }
}
