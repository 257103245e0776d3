//! Handles, names, types and bulk copies.

use tickchart::program::{BinaryOp, Expr, Parameter, Role, Stmt, Type, UnaryOp};
use tickchart::{Chart, Element, Error, LoadOptions, SignalId, Strided, Value, ValueType, VarId};

use crate::builder::{Builder, executors, options, read};

fn charts() -> Vec<Chart> {
    let mut it = Builder::new();
    for (name, ty) in [("flag", ValueType::Bool), ("count", ValueType::Int), ("speed", ValueType::Float)] {
        it.input(name, ty);
    }
    for (name, ty) in [("label", ValueType::String), ("target", ValueType::Entity), ("aim", ValueType::Vec3)] {
        it.input(name, ty);
    }
    it.variable("grid", ValueType::Int, &[2, 3], Role::Data, true);
    it.variable("path.to", ValueType::Vec2, &[100], Role::Data, true);
    it.output("score", ValueType::Int);
    it.variable("range", ValueType::Float, &[], Role::Parameter, true);
    it.program.outline.variables.last_mut().unwrap().range = Some((0.0, 10.0));
    it.signal("hit", &[ValueType::Int, ValueType::Vec2], Some(&|_| vec![]));
    it.signal("died", &[], None);
    it.load_each(vec![])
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
fn a_slot_stays_in_use_however_many_instances_it_has_had() {
    for (first, last) in [((1 << 24) - 2, (1 << 24) + 2), (u32::MAX - 1, 3)] {
        let options = options(|it| it.first_generation = first);
        let mut chart = Chart::from_program(Builder::new().finish(vec![]), &options).unwrap();
        let mut dead = vec![chart.create().unwrap()];
        let (_neighbour, snapshot) = (chart.create().unwrap(), chart.snapshot());
        for round in 0..4 {
            chart.destroy(dead[round]).unwrap();
            if round % 2 == 0 {
                _ = chart.create().unwrap()
            } else {
                chart.restore_snapshot(&snapshot).unwrap()
            }
            assert!(!dead.iter().any(|instance| chart.contains(*instance)));
            dead.push(chart.instance_at(0).unwrap());
        }
        assert_eq!((chart.slot_count(), chart.highest_generation()), (2, last));
    }
}

#[test]
fn elements_and_components_have_names() {
    for mut chart in charts() {
        let (instance, var) = (chart.create().unwrap(), Chart::find_var);
        chart.set(instance, var(&chart, "grid[1][2]").unwrap(), 7).unwrap();
        chart.set(instance, var(&chart, "path[99].to").unwrap(), [1.0, 2.0]).unwrap();
        chart.set(instance, var(&chart, "aim.z").unwrap(), 3.0).unwrap();
        let get = |name| chart.get(instance, var(&chart, name).unwrap()).unwrap();
        assert_eq!([get("grid[1][2]"), get("grid[0][2]")], [Value::Int(7), Value::Int(0)]);
        assert_eq!([get("path.to[99].y"), get("aim")], [Value::Float(2.0), Value::Vec3([0.0, 0.0, 3.0])]);
        assert_refused!(var(&chart, "grid[2][0]"), OutOfRange, "`grid[2][3]`");
        assert_refused!(var(&chart, "grid[1]"), OutOfRange, "`grid[2][3]`");
        assert_refused!(var(&chart, "Sped"), UnknownName, "did you mean `speed`?");
        for name in ["", "[", "]grid[", "grid[-1][0]", "path.to[0].z", "speed.x", "é[é]"] {
            assert_refused!(var(&chart, name), UnknownName, "no variable");
        }
        assert_refused!(chart.get(instance, var(&chart, "grid").unwrap()), WrongType, "`grid[0][0]`");
    }
}

#[test]
fn misuse_is_refused_with_the_reason() {
    for mut chart in charts() {
        let instance = chart.create().unwrap();
        let [speed, score, label] = ["speed", "score", "label"].map(|name| chart.find_var(name).unwrap());
        assert_refused!(chart.set(instance, speed, 1), WrongType, "`speed`: expected float, but the value is int");
        assert_refused!(chart.set(instance, score, 1), NotAnInput, "`score`");
        chart.set(instance, label, &*"x".repeat(256)).unwrap();
        assert_refused!(chart.set(instance, label, &*"y".repeat(257)), StringTooLong, "257 bytes");
        assert_eq!(chart.get(instance, label).unwrap(), Value::String(&"x".repeat(256)));
        for id in [0, 11, 1 << 29, u32::MAX] {
            assert_refused!(chart.get(instance, VarId(id)), InvalidId, "not a variable id");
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
        assert_refused!(chart.read_outputs(label, slots(0, 1, Element::U8, 1), &mut data), WrongType, "string");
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
fn bulk_copies_truncate_and_saturate() {
    for mut chart in charts() {
        let instances = [(); 5].map(|()| chart.create().unwrap());
        let [flag, count, speed] = ["flag", "count", "speed"].map(|name| chart.find_var(name).unwrap());
        let numbers = [-2.9, 0.5, 300.7, f64::NAN, 1e300];
        for var in [flag, count, speed] {
            chart.write_inputs(var, slots(0, 5, Element::F64, 8), bytemuck::cast_slice(&numbers)).unwrap();
        }
        assert_eq!(instances.map(|it| chart.get(it, flag).unwrap()), [true, true, true, false, true].map(Value::Bool));
        assert_eq!(instances.map(|it| chart.get(it, count).unwrap()), [-2, 0, 300, 0, i32::MAX].map(Value::Int));
        for var in [count, speed] {
            let mut bytes = [9; 5];
            chart.read_outputs(var, slots(0, 5, Element::U8, 1), &mut bytes).unwrap();
            assert_eq!(bytes, [0, 0, 255, 0, 255]);
        }
        chart.write_inputs(count, slots(1, 3, Element::U64, 0), &u64::MAX.to_ne_bytes()).unwrap();
        let mut floats = [0f32; 3];
        chart.read_outputs(count, slots(0, 3, Element::F32, 4), bytemuck::cast_slice_mut(&mut floats)).unwrap();
        assert_eq!(floats, [-2.0, i32::MAX as f32, i32::MAX as f32]);
    }
}

#[test]
fn bulk_copies_cross_blocks_and_pass_over_empty_slots() {
    const STRIDE: usize = 29;
    let (first, count, empty) = (37, 1100, [40, 1023, 1024]);
    let cases = [
        ("flag", Element::U8, 1),
        ("count", Element::I32, 4),
        ("target", Element::U64, 8),
        ("aim", Element::F32, 12),
        ("path.to[70]", Element::F64, 16),
    ];
    for mut chart in charts() {
        let instances: Vec<_> = (0..1200).map(|_| chart.create().unwrap()).collect();
        empty.iter().for_each(|slot| chart.destroy(instances[*slot]).unwrap());
        for (name, element, size) in cases {
            // These bytes are 0 or 1 in a bool, and never a NaN in a float.
            let modulus = if size == 1 { 2 } else { 61 };
            let data: Vec<u8> =
                (0..1 + (count - 1) * STRIDE + size).map(|index| (index * index / 7 % modulus) as u8).collect();
            let var = chart.find_var(name).unwrap();
            chart.write_inputs(var, slots(first as u32, count as u32, element, STRIDE), &data[1..]).unwrap();
            let mut all = vec![0xee; 1200 * STRIDE];
            chart.read_outputs(var, slots(0, 1200, element, STRIDE), &mut all).unwrap();
            for (slot, bytes) in all.chunks(STRIDE).enumerate() {
                let is_written = (first..first + count).contains(&slot) && !empty.contains(&slot);
                let expected = if is_written { &data[1 + (slot - first) * STRIDE..] } else { &[0; 16] };
                assert_eq!(bytes[..size], expected[..size], "{name} in slot {slot}");
                assert!(bytes[size..].iter().all(|byte| *byte == 0xee));
            }
        }
        let newcomer = chart.create().unwrap();
        assert_eq!(chart.get(newcomer, chart.find_var("count").unwrap()).unwrap(), Value::Int(0));
    }
}

#[test]
fn random_numbers_follow_the_seed_and_the_order_of_creation() {
    let mut it = Builder::new();
    let (state, roll) = (it.register("random", Type::Entity, Role::Random, None), it.output("roll", ValueType::Float));
    let step = Stmt::Assign(state, read(state).unary(UnaryOp::RandomStep));
    let program = it.finish(vec![step, Stmt::Assign(roll, read(state).unary(UnaryOp::RandomFloat))]);
    let rolls = |options: &LoadOptions, reuses_slot: bool, seed: Option<u64>| {
        let mut chart = Chart::from_program(program.clone(), options).unwrap();
        [(); 2].map(|()| {
            let instance = chart.create().unwrap();
            seed.inspect(|seed| chart.set_seed(instance, *seed).unwrap());
            chart.tick(instance, 0.0).unwrap();
            let roll = chart.get(instance, VarId(1)).unwrap().as_float().unwrap();
            reuses_slot.then(|| chart.destroy(instance).unwrap());
            roll
        })
    };
    let usual = rolls(&LoadOptions::default(), false, None);
    assert_ne!(usual[0], usual[1]);
    assert!(executors().iter().all(|options| rolls(options, true, None) == usual));
    assert!(rolls(&options(|it| it.seed = 1), false, None).iter().all(|roll| !usual.contains(roll)));
    let seeded = rolls(&LoadOptions::default(), false, Some(5));
    assert_eq!(seeded[0], seeded[1]);
}

#[cfg(target_arch = "x86_64")]
#[test]
#[expect(unsafe_code, deprecated, reason = "it plays a host that flushes denormals to zero")]
fn the_hosts_float_mode_changes_nothing() {
    use std::arch::x86_64::{_mm_getcsr, _mm_setcsr};
    const FLUSH: u32 = 0x8040;
    // SAFETY: the test computes no floats of its own while the mode is changed.
    let (mode, set_mode) = (|| unsafe { _mm_getcsr() }, |mode: u32| unsafe { _mm_setcsr(mode) });

    let mut it = Builder::new();
    let (input, half) = (it.input("input", ValueType::Float), it.output("half", ValueType::Float));
    let function = it.function("look", vec![Parameter::new("", ValueType::Float)], None);
    let call = Stmt::Call { function, arguments: vec![read(input)], results: vec![] };
    let program = it.finish(vec![call, Stmt::Assign(half, read(input).binary(BinaryOp::Multiply, Expr::float(0.5)))]);
    let (tiny, expected, standard) = (f64::from(f32::from_bits(8)), f64::from(f32::from_bits(4)).to_bits(), mode());
    for mut options in executors() {
        options.single_precision = true;
        set_mode(standard | FLUSH);
        let mut chart = Chart::from_program(program.clone(), &options).unwrap();
        chart.bind("look", move |_| assert_eq!(mode() & FLUSH, FLUSH)).unwrap();
        let pair = [(); 2].map(|()| chart.create().unwrap());
        chart.set(pair[0], VarId(1), tiny).unwrap();
        chart.write_inputs(VarId(1), slots(1, 1, Element::F64, 0), &tiny.to_ne_bytes()).unwrap();
        chart.tick_all(0.0).unwrap();
        let (found, left) = (pair.map(|it| chart.get(it, VarId(2)).unwrap().as_float().unwrap().to_bits()), mode());
        set_mode(standard);
        assert_eq!((found, left & FLUSH), ([expected; 2], FLUSH));
    }
}

#[test]
fn files_that_are_no_chart_are_told_apart() {
    let (folder, options) = (tempfile::tempdir().unwrap(), LoadOptions::default());
    let (path, bytes) = (folder.path().join("test.tick"), Builder::new().finish(vec![]).to_bytes());
    assert!(matches!(Chart::load_file(&path, &options), Err(Error::Io { .. })));
    assert!(matches!(Chart::load_file(folder.path(), &options), Err(Error::Io { .. })));
    std::fs::write(&path, &bytes).unwrap();
    assert_eq!(Chart::load_file(&path, &options).unwrap().name(), "Test");
    assert_refused!(Chart::load_memory("cut.tick", &bytes[..bytes.len() - 1], &options), InvalidProgram, "cut.tick");
}
