//! What other source formats need of the tick program, and programs at its limits.

use tickchart_program::BinaryOp::*;
use tickchart_program::*;
use tickchart_runtime::{EventKind, OutOfMemory, Pool, Settings, Subscription, Value};

use crate::builder::{Builder, at, create, executors, is, load, plus, read, set, set_input, settings, value};

fn int(pool: &Pool, slot: usize, name: &str) -> i32 {
    value(pool, slot, name).as_int().unwrap()
}

fn events(pool: &Pool) -> Vec<(usize, EventKind)> {
    pool.events().iter().map(|event| (event.instance.slot() as usize, event.kind)).collect()
}

fn state_name(pool: &Pool, state: StateId) -> &str {
    &pool.program().outline.states[state.index()].name
}

#[test]
fn an_event_queue_delivers_in_order_and_faults_when_full() {
    let mut it = Builder::new();
    let (queue, digits) = (it.register("queue", Type::Int, Role::Event, Some(3)), it.output("digits", ValueType::Int));
    let [head, length] = ["head", "length"].map(|key| it.register(key, Type::Int, Role::Event, None));
    let (full, runaway) = (it.fault(FaultKind::QueueFull, "the queue is full"), it.fault(FaultKind::RunawayLoop, ""));
    let wrapped = |index: Expr| index.binary(Remainder, Expr::int(3));
    let push = |payload: &[RegisterId]| {
        let store = Stmt::AssignAt(queue, wrapped(read(head).binary(Add, read(length))), read(payload[0]));
        vec![Stmt::If(is(length, Less, 3), vec![store, Stmt::Assign(length, plus(length, 1))], vec![Stmt::Fault(full)])]
    };
    let key = it.signal("key", &[ValueType::Int], Some(&push));
    let take = vec![
        Stmt::Assign(digits, is(digits, Multiply, 10).binary(Add, at(queue, read(head)))),
        Stmt::Assign(head, wrapped(plus(head, 1))),
        Stmt::Assign(length, plus(length, -1)),
    ];
    for mut pool in it.load_each(vec![Stmt::While(is(length, Greater, 0), take, runaway)]) {
        let [calm, busy] = [(); 2].map(|()| create(&mut pool));
        for (slot, digit) in [(busy, 1), (calm, 9), (busy, 2), (busy, 3), (busy, 4)] {
            pool.send(slot, key, &[Value::Int(digit)]).unwrap();
        }
        pool.tick_all(0.0);
        assert_eq!(events(&pool), [(busy, EventKind::Fault(full))]);
        [8, 7, 6].into_iter().for_each(|digit| pool.send(calm, key, &[Value::Int(digit)]).unwrap());
        pool.tick_all(0.0);
        assert_eq!((int(&pool, calm, "digits"), int(&pool, busy, "digits")), (9876, 123));
    }
}

#[test]
fn a_stack_resumes_what_was_interrupted() {
    let mut it = Builder::new();
    let (request, current) = (it.input("request", ValueType::Int), it.output("current", ValueType::Int));
    let stack = it.register("stack", Type::Int, Role::ResumePoint, Some(4));
    let depth = it.register("depth", Type::Int, Role::Data, None);
    let push = vec![
        Stmt::AssignAt(stack, read(depth), read(current)),
        Stmt::Assign(depth, plus(depth, 1)),
        Stmt::Assign(current, read(request)),
    ];
    let pop = vec![Stmt::Assign(depth, plus(depth, -1)), Stmt::Assign(current, at(stack, read(depth)))];
    let otherwise = vec![Stmt::If(is(depth, Greater, 0), pop, vec![])];
    for mut pool in it.load_each(vec![Stmt::If(is(request, Greater, 0), push, otherwise)]) {
        let pair = [(); 2].map(|()| create(&mut pool));
        let script = [
            ([5, 0], [5, 0]),
            ([6, 3], [6, 3]),
            ([7, 4], [7, 4]),
            ([0, 0], [6, 3]),
            ([0, 8], [5, 8]),
            ([0, 0], [0, 3]),
        ];
        for (requests, expected) in script {
            pair.iter().zip(requests).for_each(|(slot, value)| set_input(&mut pool, *slot, "request", value));
            pool.tick_all(0.0);
            assert_eq!(pair.map(|slot| int(&pool, slot, "current")), expected);
        }
    }
}

fn marks(pool: &mut Pool) -> String {
    pool.publish_events();
    let words = pool.events().iter().map(|event| match event.kind {
        EventKind::Entered(state) => format!("+{}", state_name(pool, state)),
        EventKind::Exited(state) => format!("-{}", state_name(pool, state)),
        _ => format!("{:?}", event.values),
    });
    words.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_forced_transition_leaves_and_enters_every_level() {
    let mut it = Builder::new();
    let actions = it.output("actions", ValueType::Int);
    let count = |_| vec![Stmt::Assign(actions, plus(actions, 1))];
    let top = it.region(StateId::ROOT, &["Idle", "Fight"], count);
    it.region(top[0], &["Stand", "Sit"], count);
    let legs = it.region(top[1], &["Still", "Wrapper"], count);
    it.region(top[1], &["Guard", "Swing"], count);
    it.region(legs[1], &["Walk", "Run"], count);
    it.program.outline.states[legs[1].index()].is_hidden = true;
    for mut pool in it.load_each(vec![]) {
        let slot = create(&mut pool);
        pool.subscribe(Subscription::all()).unwrap();
        let force = |pool: &mut Pool, name: &str| {
            let target = pool.program().outline.states.iter().position(|state| state.name == name).unwrap();
            pool.force(slot, StateId::new(target));
            marks(pool)
        };
        assert_eq!(force(&mut pool, "Sit"), "+Idle +Sit [Int(2)]");
        assert_eq!(force(&mut pool, "Run"), "-Sit -Idle +Fight +Run +Guard [Int(8)]");
        let names = |states: Vec<StateId>| states.iter().map(|id| state_name(&pool, *id)).collect::<Vec<_>>();
        assert_eq!(names(pool.active_states(slot).collect()), ["Fight", "Run", "Guard"]);
        assert_eq!(names(pool.innermost_states(slot).collect()), ["Run", "Guard"]);
        assert_eq!(force(&mut pool, "Swing"), "-Guard +Swing [Int(10)]");
        assert_eq!(force(&mut pool, "Fight"), "-Run -Swing -Fight +Fight +Still +Guard [Int(17)]");
        pool.stop(slot);
        assert_eq!(marks(&mut pool), "-Still -Guard -Fight [Int(20)]");
        assert_eq!(pool.phase(slot), Phase::Stopped);
    }
}

#[test]
fn long_chains_of_routines_and_states_fit_a_small_stack() {
    const DEPTH: i32 = 20_000;
    let test = || {
        let mut it = Builder::new();
        let (total, mut parent, mut inner) = (it.output("total", ValueType::Int), StateId::ROOT, RoutineId(0));
        for level in 0..DEPTH {
            parent = it.region(parent, &[&format!("S{level}")], |_| vec![])[0];
            let body = vec![Stmt::Run(inner), Stmt::Assign(total, plus(total, 1))];
            inner = it.routine(if level % 50 < 25 { body } else { vec![Stmt::If(is(total, Equal, 0), body, vec![])] });
        }
        for mut pool in it.load_each(vec![Stmt::Run(inner)]) {
            let slot = create(&mut pool);
            pool.tick_all(0.0);
            assert_eq!(int(&pool, slot, "total"), DEPTH);
            pool.force(slot, parent);
            assert_eq!(pool.innermost_states(slot).collect::<Vec<_>>(), [parent]);
            pool.stop(slot);
            assert_eq!(pool.active_states(slot).count(), 0);
        }
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(test).unwrap().join().unwrap();
}

#[test]
fn shared_routines_are_not_multiplied() {
    let mut it = Builder::new();
    let (choice, total) = (it.input("choice", ValueType::Int), it.output("total", ValueType::Int));
    let mut inner = it.routine(vec![Stmt::Assign(total, plus(total, 1))]);
    for _ in 0..200 {
        inner = it.routine(vec![Stmt::If(
            is(choice, Less, 1),
            vec![Stmt::Run(inner)],
            vec![Stmt::Run(inner), Stmt::Assign(total, plus(total, 1))],
        )]);
    }
    for mut pool in it.load_each(vec![Stmt::Run(inner)]) {
        let pair = [(); 2].map(|()| create(&mut pool));
        set_input(&mut pool, pair[1], "choice", 1);
        pool.tick_all(0.0);
        assert_eq!(pair.map(|slot| int(&pool, slot, "total")), [1, 201]);
    }
}

#[test]
fn a_runaway_loop_harms_only_its_own_instance() {
    let mut it = Builder::new();
    let (spin, after) = (it.input("spin", ValueType::Bool), it.output("after", ValueType::Int));
    let (fault, log) = (it.fault(FaultKind::RunawayLoop, ""), it.function("log", vec![], None));
    let call = Stmt::Call { function: log, arguments: vec![], results: vec![] };
    let program = it.finish(vec![Stmt::While(read(spin), vec![call.clone()], fault), call, set(after, 1)]);
    for settings in executors() {
        let mut pool = load(&program, Settings { event_limit: 2, ..settings });
        let [wild, tame] = [(); 2].map(|()| create(&mut pool));
        set_input(&mut pool, wild, "spin", true);
        for _ in 0..2 {
            pool.tick_all(0.0);
            let call = EventKind::Call(log);
            assert_eq!(events(&pool), [(wild, call), (wild, call), (wild, EventKind::Overflow), (tame, call)]);
        }
        assert_eq!((int(&pool, wild, "after"), int(&pool, tame, "after")), (1, 1));
    }
}

#[test]
fn a_region_register_out_of_range_is_no_state() {
    let mut it = Builder::new();
    let states = it.region(StateId::ROOT, &["A", "B"], |_| vec![]);
    let register = it.program.outline.regions[0].register;
    for mut pool in it.load_each(vec![set(register, -7), set(RegisterId(0), 99)]) {
        let slot = create(&mut pool);
        pool.tick_all(0.0);
        assert_eq!(pool.active_states(slot).count(), 0);
        pool.force(slot, states[1]);
        assert!(pool.is_active(slot, states[1]));
    }
}

#[test]
fn a_program_too_large_to_hold_is_refused() {
    let mut it = Builder::new();
    it.variable("texts", ValueType::String, &[65_536], Role::Data, true);
    let settings = settings(|it| it.string_capacity = 1 << 20);
    assert!(matches!(Pool::new(it.finish(vec![]), settings), Err(OutOfMemory)));
}

#[test]
fn the_deepest_switches_fit_a_small_stack() {
    let test = || {
        let mut it = Builder::new();
        let depth = it.output("depth", ValueType::Int);
        let mut body = vec![set(depth, 31)];
        for level in 0..31 {
            let number = it.register(&format!("number {level}"), Type::Int, Role::State, None);
            body = vec![set(number, 130_000), Stmt::Switch(read(number), vec![(130_000, body)])];
        }
        let program = it.finish(body);
        for settings in executors() {
            let mut pool = load(&program, Settings { optimise: false, ..settings });
            let slot = create(&mut pool);
            pool.tick_all(0.0);
            assert_eq!(int(&pool, slot, "depth"), 31);
        }
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(test).unwrap().join().unwrap();
}
