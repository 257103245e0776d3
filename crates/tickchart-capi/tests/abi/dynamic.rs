//! The library through `dlopen`, with signatures written out here as a binding for another language has them.
#![expect(unsafe_code, reason = "this calls the C ABI")]

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::null;
use std::sync::{Barrier, LazyLock};
use std::thread;

use libloading::Library;

use crate::header;
use crate::toolchain::{root, shared_library};

const INVALID_CHART: i32 = 2;
const INVALID_INSTANCE: i32 = 3;
const BUSY: i32 = 13;

// SAFETY: the library runs no code when it is loaded.
static LIBRARY: LazyLock<Library> = LazyLock::new(|| unsafe { Library::new(shared_library()) }.unwrap());

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
struct Handle(u64);

type BoundFunction = extern "C" fn(*mut c_void, *mut c_void);

/// `call!(name(value => Type, …))` calls `tickchart_name` and gives its status.
macro_rules! call {
    ($name:ident($($value:expr => $ty:ty),*)) => {{
        let name = concat!("tickchart_", stringify!($name));
        // SAFETY: each use states the header's signature, and passes pointers that last for the call.
        let function = unsafe { LIBRARY.get::<extern "C" fn($($ty),*) -> i32>(name) }.unwrap();
        function($($value),*)
    }};
}

fn last_error() -> String {
    // SAFETY: that is its signature, and the message is a C string until this thread's next failure.
    let message =
        unsafe { CStr::from_ptr(LIBRARY.get::<extern "C" fn() -> *const c_char>("tickchart_last_error").unwrap()()) };
    message.to_str().unwrap().to_owned()
}

#[track_caller]
fn ok(status: i32) {
    assert_eq!(status, 0, "{}", last_error());
}

fn load(name: &str) -> Handle {
    let path = CString::new(root().join("crates/tickchart-capi/tests/charts").join(name).to_str().unwrap()).unwrap();
    let mut chart = Handle::default();
    ok(call!(load_file(path.as_ptr() => *const c_char, null() => *const c_void, &mut chart => &mut Handle)));
    chart
}

fn create(chart: Handle) -> Handle {
    let mut instance = Handle::default();
    ok(call!(create(chart => Handle, &mut instance => &mut Handle)));
    instance
}

fn tick(instance: Handle, delta_time: f64) -> i32 {
    call!(tick(instance => Handle, delta_time => f64))
}

fn age(chart: Handle, turret: Handle) -> f64 {
    let (mut var, mut age) = (0, 0.0);
    ok(call!(find_var(chart => Handle, c"age".as_ptr() => *const c_char, &mut var => &mut u32)));
    ok(call!(get_output_float(turret => Handle, var => u32, &mut age => &mut f64)));
    age
}

#[test]
fn every_symbol_that_was_ever_exported_still_is() {
    let listed: Vec<&str> = include_str!("symbols.txt").lines().filter(|line| !line.starts_with('#')).collect();
    let declared = header::functions();
    for name in &listed {
        // SAFETY: the symbol is only looked up.
        let is_exported = unsafe { LIBRARY.get::<*const c_void>(*name) }.is_ok();
        assert!(is_exported && declared.iter().any(|each| each == name), "{name} is gone, and games link to it");
    }
    for name in declared {
        assert!(listed.contains(&&*name), "add {name} to symbols.txt");
    }
}

#[test]
fn a_compiled_chart_loads_from_memory() {
    let source = root().join("crates/tickchart-capi/tests/charts/turret.sctx");
    let bytes = tickchart::compile_file(source, &Default::default()).unwrap().program.unwrap().to_bytes();
    let (name, mut chart) = (c"packed".as_ptr(), Handle::default());
    ok(call!(load_memory(
        name => *const c_char, bytes.as_ptr() => *const u8, bytes.len() => usize, null() => *const c_void,
        &mut chart => &mut Handle
    )));
    let turret = create(chart);
    (0..3).for_each(|_| ok(tick(turret, 0.5)));
    assert_eq!(age(chart, turret), 1.0);
}

#[test]
fn handles_near_a_real_one_name_nothing() {
    let chart = load("turret.sctx");
    let turret = create(chart);
    (0..1000).for_each(|_| _ = create(chart));
    let near = |Handle(id)| (1..1000).flat_map(move |n| [n, id.wrapping_add(n), id.wrapping_sub(n), n.wrapping_neg()]);
    for id in near(turret) {
        assert_eq!(tick(Handle(id), 0.0), INVALID_INSTANCE, "{id:#x}");
    }
    for id in near(chart) {
        assert_eq!(call!(tick_all(Handle(id) => Handle, 0.0 => f64)), INVALID_CHART, "{id:#x}");
    }
}

#[test]
fn each_thread_has_its_own_last_error() {
    assert_eq!(tick(Handle(0), 0.0), INVALID_INSTANCE);
    assert_eq!(thread::spawn(last_error).join().unwrap(), "");
    assert!(last_error().contains("it is 0"));
}

#[test]
fn calls_on_one_chart_take_turns() {
    let chart = load("turret.sctx");
    let shared = create(chart);
    ok(tick(shared, 0.0));
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..2000 {
                    let own = create(chart);
                    ok(tick(shared, 1.0));
                    ok(call!(destroy(own => Handle)));
                }
            });
        }
    });
    assert_eq!(age(chart, shared), 8000.0);
}

#[test]
fn unloading_under_a_running_thread_only_makes_its_handles_stale() {
    for _ in 0..20 {
        let chart = load("turret.sctx");
        let turret = create(chart);
        let ticking = thread::spawn(move || std::iter::repeat_with(|| tick(turret, 0.1)).find(|status| *status != 0));
        ok(call!(unload(chart => Handle)));
        assert_eq!(ticking.join().unwrap(), Some(INVALID_INSTANCE));
    }
}

/// Both threads are inside a tick at once, and each calls the other's chart.
#[test]
fn charts_run_side_by_side_and_a_bound_function_never_waits() {
    static BOTH_INSIDE: Barrier = Barrier::new(2);
    struct Meeting {
        other: Handle,
        status: i32,
    }
    extern "C" fn meet(context: *mut c_void, _call: *mut c_void) {
        // SAFETY: it is the `Meeting` of the thread that is in the tick.
        let meeting = unsafe { &mut *context.cast::<Meeting>() };
        BOTH_INSIDE.wait();
        meeting.status = call!(tick_all(meeting.other => Handle, 0.0 => f64));
        BOTH_INSIDE.wait();
    }
    let visit = |own: Handle, other: Handle| {
        let mut meeting = Meeting { other, status: 0 };
        let context = (&raw mut meeting).cast();
        for name in [c"canSee", c"nameOf"] {
            ok(
                call!(bind(own => Handle, name.as_ptr() => *const c_char, meet => BoundFunction, context => *mut c_void)),
            );
        }
        let scout = create(own);
        (0..2).for_each(|_| ok(tick(scout, 0.0)));
        meeting.status
    };
    let (first, second) = (load("scout.sctx"), load("scout.sctx"));
    let elsewhere = thread::spawn(move || visit(second, first));
    assert_eq!([visit(first, second), elsewhere.join().unwrap()], [BUSY, BUSY]);
}
