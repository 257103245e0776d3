use tickchart_program::*;

use crate::sample::{ACTIVE, FORCE, LEVELS, PHASE, PRESS, TICK, lamp, nested, on_small_stack};

#[track_caller]
fn assert_refused(program: &Program, message: &str) {
    let error = program.validate().unwrap_err().to_string();
    assert!(error.contains(message), "expected `{message}` in `{error}`");
}

#[track_caller]
fn refuses(message: &str, edit: impl FnOnce(&mut Program)) {
    let mut program = lamp();
    edit(&mut program);
    assert_refused(&program, message);
}

#[track_caller]
fn refuses_code(message: &str, stmt: Stmt) {
    refuses(&format!("routine 1: {message}"), |program| program.routines[TICK].body.push(stmt));
}

#[test]
fn the_sample_is_valid_and_an_empty_program_is_not() {
    assert_eq!(lamp().validate(), Ok(()));
    assert_refused(&Program::default(), "the first string");
}

#[test]
fn tables_are_checked() {
    refuses("strings: the string \"hall\" occurs twice", |p| p.strings.push("hall".into()));
    refuses("register 2: an array has from 1 to", |p| p.registers[2].length = Some(0));
    refuses("register 2: there is no state 3", |p| p.registers[2].scope = StateId(3));
    refuses("register 3: its reset value is not Bool", |p| p.registers[3].reset = Constant::Int(0));
    refuses("register 3: only an int", |p| p.registers[3].enumeration = Some(EnumId(0)));
    refuses("register 3: its type does not fit the role Random", |p| p.registers[3].role = Role::Random);
    refuses("registers: the key \"phase\" occurs twice", |p| p.registers[3].key = "phase".into());
    refuses("function 0: a command has no result", |p| p.functions[0].kind = FunctionKind::Command);
    refuses("function 0: there is no enumeration 1", |p| p.functions[0].result = Some(ValueType::Enum(EnumId(1))));
    refuses("functions: the signature", |p| p.functions.push(p.functions[0].clone()));
    refuses("fault 0: there is no file 1", |p| p.faults[0].location.file = FileId(1));
    refuses("entry points: there is no routine 2", |p| p.entry_points.start = RoutineId(2));
}

#[test]
fn the_outline_must_be_a_tree() {
    refuses("phase: register 3 is Bool", |p| p.outline.phase = PRESS);
    refuses("state 0: the first state, and no other", |p| p.outline.states[0].parent = Some(RegionId(0)));
    refuses("state 2: the first state, and no other", |p| p.outline.states[2].parent = None);
    refuses("state 2: region 0 does not list it as number -1", |p| p.outline.states[2].number = -1);
    refuses("state 1: region 0 has another parent", |p| p.outline.states[1].regions.push(RegionId(0)));
    refuses("state 1: there is no routine 9", |p| p.outline.states[1].exit = RoutineId(9));
    refuses("state 1: it comes before the state that holds it", |p| {
        p.outline.states[2].regions = std::mem::take(&mut p.outline.states[0].regions);
        p.outline.regions[0].parent = StateId(2);
    });
    refuses("states: the key \"Off\" occurs twice", |p| p.outline.states[2].key = "Off".into());
    refuses("region 0: state 1 is not its number 3", |p| p.outline.regions[0].states.push(StateId(1)));
    refuses("region 0: its initial state is not inside it", |p| p.outline.regions[0].initial = StateId::ROOT);
    refuses("region 0: register 1 has the role State", |p| p.outline.regions[0].history = Some(ACTIVE));
    refuses("region 0: register 4 cannot hold", |p| p.outline.regions[0].copies.push(FORCE));
    refuses("regions: the register RegisterId(0) occurs twice", |p| p.outline.regions[0].register = PHASE);
    refuses("regions: the region RegionId(0) occurs twice", |p| p.outline.states[0].regions.push(RegionId(0)));
    refuses("regions: one is missing", |p| p.outline.states[0].regions.clear());
    refuses("transition 0: there is no state 3", |p| p.outline.transitions[0].target = StateId(3));
    refuses("probe 0: there is no transition 1", |p| p.outline.probes[0].transition = TransitionId(1));
}

#[test]
fn the_interface_must_match_its_registers() {
    refuses("variable 1: register 2 has length Some(6)", |p| p.outline.variables[1].shape = vec![5]);
    refuses("variable 1: an array has from 1 to", |p| p.outline.variables[1].shape = vec![1 << 16, 1 << 16, 6]);
    refuses("variable 1: too many registers", |p| p.outline.variables[1].registers.push(LEVELS));
    refuses("variable 0: too few registers", |p| p.outline.variables[0].inbox = Some(vec![]));
    refuses("variable 0: register 3 is a temporary", |p| p.registers[3].role = Role::Temporary);
    refuses("variable 1: a signal is a bool", |p| p.outline.variables[1].kind = VariableKind::Signal);
    refuses("variable 1: its range is empty", |p| p.outline.variables[1].range = Some((f64::NAN, 1.0)));
    refuses("variables: the name \"press\" occurs twice", |p| p.outline.variables[1].name = "press".into());
    refuses("signal 0: too few arguments", |p| p.outline.signals[0].parameters[0].ty = ValueType::Vec2);
    refuses("signal 0: register 4 is no temporary", |p| p.registers[4].role = Role::Data);
    refuses("enumeration 0: the name \"Dim\"", |p| p.outline.enumerations[0].values.push("Dim".into()));
}

#[test]
fn code_is_type_checked() {
    let assign = |value| Stmt::Assign(ACTIVE, value);
    let call = |arguments, results| Stmt::Call { function: FunctionId(0), arguments, results };
    let room = || vec![Expr::Constant(Type::String.zero())];
    refuses_code("an expression is Float, but should be Int", assign(Expr::DeltaTime));
    refuses_code("an expression is Bool", assign(Expr::int(1).binary(BinaryOp::Add, Expr::bool(true))));
    refuses_code("an expression is Float", assign(Expr::bool(true).select(Expr::int(1), Expr::float(1.0))));
    refuses_code("an expression is Int, but should be Bool", Stmt::If(Expr::int(1), vec![], vec![]));
    refuses_code("Sqrt does not take Int", assign(Expr::int(1).unary(UnaryOp::Sqrt)));
    refuses_code("Power does not take Int", assign(Expr::int(1).binary(BinaryOp::Power, Expr::int(1))));
    refuses_code("register 2 is an array", assign(Expr::Read(LEVELS)));
    refuses_code("register 1 is no array", Stmt::AssignAt(ACTIVE, Expr::int(0), Expr::int(0)));
    refuses_code("there is no string 2", assign(Expr::Constant(Constant::String(StringId(2)))));
    refuses_code("there is no probe 1", assign(Expr::Probe(ProbeId(1), Box::new(Expr::int(1)))));
    refuses_code("the cases of a switch", Stmt::Switch(Expr::int(0), vec![(1, vec![]), (1, vec![])]));
    refuses_code("there is no fault 1", Stmt::While(Expr::bool(true), vec![], FaultId(1)));
    refuses_code("there is no earlier routine 1", Stmt::Run(RoutineId::new(TICK)));
    refuses_code("there is no state 3", Stmt::Mark(Mark::Exited(StateId(3))));
    refuses_code("too few arguments", Stmt::Emit(SignalId(0), vec![]));
    refuses_code("too few results", call(room(), vec![]));
    refuses_code("register 1 is Int, but should be Float", call(room(), vec![ACTIVE]));
}

#[test]
fn depth_is_limited() {
    assert_eq!(nested(limits::STATEMENT_DEPTH, limits::EXPRESSION_DEPTH).validate(), Ok(()));
    assert_refused(&nested(limits::STATEMENT_DEPTH + 1, 1), "statements nest deeper");
    assert_refused(&nested(1, limits::EXPRESSION_DEPTH + 1), "an expression nests deeper");
}

#[test]
fn storage_is_limited() {
    let mut program = lamp();
    let mut room = limits::CELLS - program.registers.iter().map(Register::cells).sum::<usize>();
    while room > 0 {
        let length = limits::ARRAY_LENGTH.min(room as u32);
        program.registers.push(Register { length: Some(length), ..Register::new("", Type::Int, Role::Temporary) });
        room -= length as usize;
    }
    assert_eq!(program.validate(), Ok(()));
    program.registers.push(Register::new("", Type::Int, Role::Temporary));
    assert_refused(&program, "registers: 1048577 values");
    refuses("register 2: an array has", |p| p.registers[2].length = Some(limits::ARRAY_LENGTH + 1));
    refuses("function 0: 1025 values", |p| p.functions[0].parameters[0].length = Some(limits::ARGUMENTS as u32 + 1));
}

/// Adds routines that each run the one before `times` times.
fn chain(routines: usize, times: usize) -> Program {
    let mut program = lamp();
    for _ in 0..routines {
        let body = vec![Stmt::Run(RoutineId::new(program.routines.len() - 1)); times];
        program.routines.push(Routine { name: String::new(), body });
    }
    program
}

#[test]
fn routines_that_multiply_are_refused() {
    assert_eq!(chain(16, 2).validate(), Ok(()));
    assert_refused(&chain(200, 2), "operations, which is more than");
}

#[test]
fn long_chains_of_routines_need_no_stack() {
    on_small_stack(|| assert_eq!(chain(200_000, 1).validate(), Ok(())));
}

#[test]
fn what_tools_read_is_checked() {
    let local = |state, register| Local { name: "x".into(), state: StateId(state), register };
    refuses("local 0: there is no state 9", |p| p.outline.locals.push(local(9, LEVELS)));
    refuses("local 0: register 4 is a temporary", |p| p.outline.locals.push(local(0, FORCE)));
    refuses("there is no transition 9", |p| p.outline.transitions[0].branch_of = Some(TransitionId(9)));

    let dispatch = |event, events: &[i32], transitions: &[u32]| {
        let transitions = transitions.iter().copied().map(TransitionId).collect();
        Some(Dispatch { event, handlers: vec![Handler { events: events.to_vec(), transitions }] })
    };
    refuses("dispatch: ", |p| p.outline.dispatch = dispatch(PRESS, &[1], &[0]));
    refuses("dispatch: there is no transition 9", |p| p.outline.dispatch = dispatch(ACTIVE, &[1], &[0, 9]));
    refuses("do not ascend", |p| p.outline.dispatch = dispatch(ACTIVE, &[1], &[9, 0]));
    refuses("the event 1 occurs twice", |p| p.outline.dispatch = dispatch(ACTIVE, &[1, 1], &[0]));
}
