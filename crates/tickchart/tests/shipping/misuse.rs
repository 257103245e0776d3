//! Handles, names and types: what a chart checks before it lets a call through to the runtime.

use tickchart::{Backend, Chart, Element, Error, LoadOptions, SignalId, StateId, Strided, Value, VarId};

use crate::scene::options;

const SOURCE: &str = "
scchart Test {
  input bool flag
  input float speed
  input string title
  input vec3 aim
  input int grid[2][3]
  input vec2 path[100]
  output int score
  @Param @Range 0, 10 input float range
  input signal hit(int damage, vec2 at)
  output signal died
  initial state Idle
}";

fn charts() -> [Chart; 2] {
    let mut program = Chart::load_memory("test.sctx", SOURCE, &LoadOptions::default()).unwrap().program().clone();
    // An array with a dotted name takes its index after either part.
    program.outline.variables.iter_mut().find(|variable| variable.name == "path").unwrap().name += ".goal";
    [Backend::Lanes, Backend::Scalar].map(|backend| Chart::from_program(program.clone(), &options(backend)).unwrap())
}

fn slots(first_slot: u32, count: u32, element: Element, stride: usize) -> Strided {
    Strided { first_slot, count, element, stride }
}

macro_rules! assert_refused {
    ($outcome:expr, $kind:ident, $text:expr) => {
        match $outcome {
            Err(Error::$kind(message)) => assert!(message.contains($text), "{message}"),
            other => panic!("{other:?}"),
        }
    };
}

#[test]
fn handles_go_stale_and_belong_to_one_chart() {
    let mut charts = charts();
    let foreign = charts[1].create().unwrap();
    let chart = &mut charts[0];
    let [first, second] = [(); 2].map(|()| chart.create().unwrap());
    assert_refused!(chart.tick(foreign, 0.0), InvalidInstance, "another chart");
    chart.destroy(first).unwrap();
    assert_eq!(chart.instance_at(0), None);
    let third = chart.create().unwrap();
    assert_eq!(third.slot(), 0);
    assert_refused!(chart.destroy(first), InvalidInstance, "destroyed");
    assert_refused!(chart.instance_from_parts(0, first.generation()), InvalidInstance, "destroyed");
    assert_refused!(chart.instance_from_parts(u32::MAX, 0), InvalidInstance, "never existed");
    assert_eq!(chart.instance_from_parts(1, second.generation()).unwrap(), second);
    assert_eq!(chart.instances().collect::<Vec<_>>(), [third, second]);
}

#[test]
fn elements_and_components_have_names() {
    for mut chart in charts() {
        let (instance, var) = (chart.create().unwrap(), Chart::find_var);
        chart.set(instance, var(&chart, "grid[1][2]").unwrap(), 7).unwrap();
        chart.set(instance, var(&chart, "path[99].goal").unwrap(), [1.0, 2.0]).unwrap();
        chart.set(instance, var(&chart, "aim.z").unwrap(), 3.0).unwrap();
        let get = |name| chart.get(instance, var(&chart, name).unwrap()).unwrap();
        assert_eq!([get("grid[1][2]"), get("grid[0][2]")], [Value::Int(7), Value::Int(0)]);
        assert_eq!([get("path.goal[99].y"), get("aim")], [Value::Float(2.0), Value::Vec3([0.0, 0.0, 3.0])]);
        assert_refused!(var(&chart, "grid[2][0]"), OutOfRange, "`grid[2][3]`");
        assert_refused!(var(&chart, "grid[1]"), OutOfRange, "`grid[2][3]`");
        assert_refused!(var(&chart, "Sped"), UnknownName, "did you mean `speed`?");
        for name in ["", "[", "]grid[", "grid[-1][0]", "path.goal[0].z", "speed.x", "é[é]"] {
            assert_refused!(var(&chart, name), UnknownName, "no variable");
        }
        assert_refused!(chart.get(instance, var(&chart, "grid").unwrap()), WrongType, "`grid[0][0]`");
    }
}

#[test]
fn misuse_is_refused_with_the_reason() {
    for mut chart in charts() {
        let instance = chart.create().unwrap();
        let [speed, score, title] = ["speed", "score", "title"].map(|name| chart.find_var(name).unwrap());
        assert_refused!(chart.set(instance, speed, 1), WrongType, "`speed`: expected float, but the value is int");
        assert_refused!(chart.set(instance, score, 1), NotAnInput, "`score`");
        chart.set(instance, title, &*"x".repeat(256)).unwrap();
        assert_refused!(chart.set(instance, title, &*"y".repeat(257)), StringTooLong, "257 bytes");
        assert_eq!(chart.get(instance, title).unwrap(), Value::String(&"x".repeat(256)));
        for id in [0, 1 << 20, 1 << 29, u32::MAX] {
            assert_refused!(chart.get(instance, VarId(id)), InvalidId, "no variable id");
        }
        for time in [-1e-320, f64::NAN, f64::INFINITY] {
            assert_refused!(chart.tick_all(time), InvalidArgument, "delta time");
        }
        assert_refused!(chart.send(instance, SignalId(0), &[]), WrongType, "carries 2 values");
        assert_refused!(chart.send(instance, SignalId(0), &[1.into(), 2.into()]), WrongType, "value 2 of `hit`");
        assert_refused!(chart.send(instance, SignalId(1), &[]), NotAnInput, "`died`");
        assert_refused!(chart.send(instance, SignalId(2), &[]), InvalidId, "signal id");
        let mut data = [0; 16];
        assert_refused!(chart.write_inputs(speed, slots(1, 1, Element::F32, 4), &data), OutOfRange, "beyond");
        assert_refused!(chart.write_inputs(speed, slots(u32::MAX, 2, Element::F32, 4), &data), OutOfRange, "beyond");
        assert_refused!(chart.read_outputs(title, slots(0, 1, Element::U8, 1), &mut data), WrongType, "string");
        chart.create().unwrap();
        assert_refused!(chart.write_inputs(speed, slots(0, 2, Element::F64, 9), &data), InvalidArgument, "too few");
        assert_refused!(
            chart.write_inputs(speed, slots(0, 2, Element::U8, usize::MAX), &data),
            InvalidArgument,
            "too few"
        );
        assert_refused!(chart.read_outputs(speed, slots(0, 2, Element::F32, 3), &mut data), InvalidArgument, "overlap");
    }
}

#[test]
fn a_parameter_keeps_to_its_range_and_outlasts_a_reset() {
    for mut chart in charts() {
        let ([range, speed], pair) =
            (["range", "speed"].map(|name| chart.find_var(name).unwrap()), [(); 2].map(|()| chart.create().unwrap()));
        [range, speed].into_iter().for_each(|var| chart.set(pair[0], var, 10.0).unwrap());
        assert_refused!(chart.set(pair[0], range, f64::NAN), OutOfRange, "from 0 to 10");
        assert_refused!(
            chart.write_inputs(range, slots(0, 2, Element::U8, 1), &[3, 11]),
            OutOfRange,
            "the value is 11"
        );
        chart.reset(pair[0]).unwrap();
        assert_eq!([range, speed].map(|var| chart.get(pair[0], var).unwrap()), [Value::Float(10.0), Value::Float(0.0)]);
    }
}

#[test]
fn a_hidden_state_cannot_be_forced() {
    let mut program = charts()[0].program().clone();
    program.outline.states[1].is_hidden = true;
    let mut chart = Chart::from_program(program, &LoadOptions::default()).unwrap();
    let instance = chart.create().unwrap();
    assert!(matches!(chart.force(instance, StateId(1)), Err(Error::InvalidId(_))));
}

#[test]
fn files_that_are_no_chart_are_told_apart() {
    let (folder, options) = (tempfile::tempdir().unwrap(), LoadOptions::default());
    let (path, bytes) = (folder.path().join("test.tick"), charts()[0].program().to_bytes());
    assert!(matches!(Chart::load_file(&path, &options), Err(Error::Io { .. })));
    assert!(matches!(Chart::load_file(folder.path(), &options), Err(Error::Io { .. })));
    std::fs::write(&path, &bytes).unwrap();
    assert_eq!(Chart::load_file(&path, &options).unwrap().name(), "Test");
    assert_refused!(Chart::load_memory("cut.tick", &bytes[..bytes.len() - 1], &options), InvalidProgram, "cut.tick");
}
