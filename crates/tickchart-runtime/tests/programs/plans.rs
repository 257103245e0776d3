//! What the plan hoists, and the fingerprints by which a kernel is checked against it.

use tickchart_program::BinaryOp::*;
use tickchart_program::*;
use tickchart_runtime::native::{
    Action, KernelMismatch, KernelPlan, NativeKernel, Reporting, chart_fingerprint, library_fingerprint,
};
use tickchart_runtime::{Settings, Value};

use crate::builder::{Builder, create, executors, is, load, plus, read, set, set_input, settings, value};

const STATES: i32 = 7;

/// The counters `a`, `b` and `seen`, in a switch whose cases advance the first two in different ways.
fn counters() -> Program {
    let mut it = Builder::new();
    let [choice, gate] = ["choice", "gate"].map(|name| it.input(name, ValueType::Int));
    let [a, b, seen] = ["a", "b", "seen"].map(|name| it.output(name, ValueType::Int));
    let state = it.register("state", Type::Int, Role::State, None);
    let (step_a, step_b) = (Stmt::Assign(a, plus(a, 1)), Stmt::Assign(b, plus(b, 10)));
    let gated = |body: Block| Stmt::If(is(gate, Equal, 1), body, vec![]);
    let both = vec![step_a.clone(), step_b.clone()];
    let cases = [
        both.clone(),
        both.clone(),
        both.clone(),
        both,
        vec![step_a.clone(), gated(vec![step_b, set(state, 0)])],
        vec![gated(vec![step_a.clone()])],
        // What follows the assignment reads its result, so it must stay where it is.
        vec![gated(vec![step_a, Stmt::Assign(seen, read(a))])],
    ];
    let choose = Stmt::Switch(read(choice), (0..STATES).map(|key| (key, vec![set(state, key)])).collect());
    it.finish(vec![choose, Stmt::Switch(read(state), (0..).zip(cases).collect())])
}

fn kernel_plan(program: &Program, settings: Settings) -> KernelPlan {
    load(program, settings).native_plan(Reporting::Quiet).unwrap()
}

#[test]
fn cases_share_their_assignments_unless_something_depends_on_the_order() {
    let plan = kernel_plan(&counters(), settings(|it| it.optimise = false));
    let [_, Action::Switch(_, switch)] = &plan.routines[plan.tick.index()][..] else { panic!("{plan:?}") };
    let keys = |cases: &[(i32, &[Action])]| cases.iter().map(|(key, _)| *key).collect::<Vec<_>>();
    let (shared, others) = switch.in_block_order();
    let shared: Vec<_> = shared.into_iter().map(|shared| (keys(&shared.early), shared.keys)).collect();
    assert_eq!(shared, [(vec![5], vec![0, 1, 2, 3, 4]), (vec![4], vec![0, 1, 2, 3])]);
    assert_eq!(keys(&others), [6]);
}

#[test]
fn hoisting_changes_no_result() {
    let program = counters();
    for settings in executors().into_iter().flat_map(|it| [it, Settings { optimise: false, ..it }]) {
        let mut pool = load(&program, settings);
        for (choice, gate) in (0..STATES).flat_map(|choice| [(choice, 0), (choice, 1)]) {
            let slot = create(&mut pool);
            set_input(&mut pool, slot, "choice", choice);
            set_input(&mut pool, slot, "gate", gate);
        }
        (0..2).for_each(|_| pool.tick_all(0.0));
        let closed_and_open = [[[2, 20, 0]; 2]; 4].into_iter().chain([
            [[2, 0, 0], [2, 20, 0]],
            [[0, 0, 0], [2, 0, 0]],
            [[0, 0, 0], [2, 0, 2]],
        ]);
        for (slot, expected) in closed_and_open.flatten().enumerate() {
            let found = ["a", "b", "seen"].map(|name| value(&pool, slot, name));
            assert_eq!(found, expected.map(Value::Int), "slot {slot} with {settings:?}");
        }
    }
}

/// Both cases of a switch add a constant to a float.
fn sums(constants: [f64; 2]) -> Program {
    let mut it = Builder::new();
    let (state, sum) = (it.register("state", Type::Int, Role::State, None), it.output("sum", ValueType::Float));
    let add = |constant| vec![Stmt::Assign(sum, read(sum).binary(Add, Expr::float(constant)))];
    it.finish(vec![Stmt::Switch(read(state), (0..).zip(constants.map(add)).collect())])
}

#[test]
fn the_two_zeros_are_different_assignments() {
    let hoisted = |constants| {
        let plan = kernel_plan(&sums(constants), settings(|it| it.optimise = false));
        let [Action::Switch(_, switch)] = &plan.routines[plan.tick.index()][..] else { panic!("{plan:?}") };
        switch.in_block_order().0.len()
    };
    assert_eq!([hoisted([0.0, 0.0]), hoisted([0.0, -0.0])], [1, 0]);
}

#[test]
fn fingerprints_tell_code_and_layouts_apart_but_not_nans() {
    let fingerprints = |constant: f64, settings| {
        let program = sums([1.0, constant]);
        (chart_fingerprint(&program), kernel_plan(&program, settings).fingerprint())
    };
    let usual = settings(|_| ());
    let (zero, negative_zero) = (fingerprints(0.0, usual), fingerprints(-0.0, usual));
    assert!(zero.0 != negative_zero.0 && zero.1 != negative_zero.1);
    assert_eq!(fingerprints(f64::NAN, usual), fingerprints(-f64::NAN, usual));
    for other in [settings(|it| it.single_precision = true), settings(|it| it.time_in_state = true)] {
        assert_ne!(fingerprints(0.0, other).1, zero.1);
    }
    assert_eq!(fingerprints(0.0, settings(|it| (it.seed, it.loop_fuel) = (7, 7))), zero);
}

/// A kernel is generated on one machine and checked on another. The number may change along with `KernelPlan`.
#[test]
fn a_fingerprint_is_the_same_in_every_process_and_on_every_platform() {
    assert_eq!(kernel_plan(&counters(), settings(|it| it.optimise = false)).fingerprint(), 0xc39e_223b_e93f_6cb7);
}

/// The `Kernel` of `interface.h`.
#[repr(C)]
struct Descriptor {
    magic: u64,
    library: u64,
    chart: u64,
    plans: [u64; 2],
    ticks: [Option<extern "C" fn(*const std::ffi::c_void)>; 2],
}

#[test]
#[expect(unsafe_code, reason = "it plays a generated kernel")]
fn a_kernel_is_refused_unless_it_fits() {
    extern "C" fn tick(_frame: *const std::ffi::c_void) {}

    let (program, usual) = (counters(), settings(|_| ()));
    let attach = |library, target: &Program, settings| {
        let descriptor = Descriptor {
            magic: u64::from_le_bytes(*b"TICKKRNL"),
            library,
            chart: chart_fingerprint(&program),
            plans: [kernel_plan(&program, usual).fingerprint(), 0],
            ticks: [Some(tick), None],
        };
        // SAFETY: it has the layout of a kernel, whose tick touches nothing.
        let kernel = unsafe { NativeKernel::from_raw((&raw const descriptor).cast()) }?;
        load(target, settings).set_native_kernel(Some(kernel)).unwrap()
    };
    let library = library_fingerprint();
    assert_eq!(attach(library, &program, usual), Ok(()));
    assert_eq!(attach(!library, &program, usual), Err(KernelMismatch::OtherLibrary));
    assert_eq!(attach(library, &sums([1.0, 2.0]), usual), Err(KernelMismatch::OtherChart));
    assert_eq!(attach(library, &program, settings(|it| it.time_in_state = true)), Err(KernelMismatch::OtherOptions));
}
