//! A lamp that uses every table of a program.

use tickchart_program::*;

pub const PHASE: RegisterId = RegisterId(0);
pub const ACTIVE: RegisterId = RegisterId(1);
pub const LEVELS: RegisterId = RegisterId(2);
pub const PRESS: RegisterId = RegisterId(3);
pub const FORCE: RegisterId = RegisterId(4);
pub const TICK: usize = 1;

fn state(name: &str, number: i32) -> State {
    let location = Location { line: 3 + number as u32, column: 9, ..Location::default() };
    let parent = (number > 0).then_some(RegionId(0));
    State { name: name.into(), path: name.into(), key: name.into(), parent, number, location, ..State::default() }
}

fn variable(name: &str, ty: ValueType, kind: VariableKind, register: RegisterId) -> Variable {
    let (name, registers, doc, location) = (name.into(), vec![register], String::new(), Location::default());
    Variable { name, ty, shape: vec![], kind, is_output: false, registers, inbox: None, range: None, doc, location }
}

fn outline() -> Outline {
    Outline {
        files: vec!["lamp.sctx".into()],
        phase: PHASE,
        states: vec![State { regions: vec![RegionId(0)], ..state("Lamp", 0) }, state("Off", 1), state("On", 2)],
        regions: vec![Region {
            states: vec![StateId(1), StateId(2)],
            initial: StateId(1),
            register: ACTIVE,
            ..Region::default()
        }],
        transitions: vec![Transition {
            source: StateId(1),
            target: StateId(2),
            trigger: "press".into(),
            ..Transition::default()
        }],
        variables: vec![
            Variable { inbox: Some(vec![PRESS]), ..variable("press", ValueType::Bool, VariableKind::Signal, PRESS) },
            Variable {
                shape: vec![2, 3],
                is_output: true,
                ..variable("levels", ValueType::Enum(EnumId(0)), VariableKind::Data, LEVELS)
            },
        ],
        signals: vec![Signal {
            name: "press".into(),
            parameters: vec![Parameter::new("force", ValueType::Float)],
            send: Some(RoutineId(0)),
            arguments: vec![FORCE],
            is_output: true,
            ..Signal::default()
        }],
        enumerations: vec![Enumeration {
            name: "Level".into(),
            values: vec!["Dim".into(), "Bright".into()],
            ..Enumeration::default()
        }],
        probes: vec![Probe {
            transition: TransitionId(0),
            kind: ProbeKind::Event,
            text: "press".into(),
            location: Location::default(),
        }],
        ..Outline::default()
    }
}

fn tick() -> Block {
    let first_level = Expr::ReadAt(LEVELS, Box::new(Expr::int(0)));
    let switch_on = vec![
        Stmt::Mark(Mark::Taken(TransitionId(0))),
        Stmt::Assign(ACTIVE, Expr::int(2)),
        Stmt::Call {
            function: FunctionId(0),
            arguments: vec![Expr::Constant(Constant::String(StringId(1)))],
            results: vec![FORCE],
        },
        Stmt::Emit(SignalId(0), vec![Expr::Read(FORCE).binary(BinaryOp::Max, Expr::DeltaTime.unary(UnaryOp::Negate))]),
    ];
    let brighten = Stmt::While(
        first_level.clone().binary(BinaryOp::Add, Expr::int(1)).binary(BinaryOp::Less, Expr::int(2)),
        vec![Stmt::AssignAt(LEVELS, Expr::int(0), Expr::Read(PRESS).select(Expr::int(1), first_level))],
        FaultId(0),
    );
    let pressed = Expr::Probe(ProbeId(0), Box::new(Expr::Read(PRESS)));
    let off = vec![Stmt::If(pressed, switch_on, vec![Stmt::Run(RoutineId(0))])];
    vec![Stmt::Switch(Expr::Read(ACTIVE), vec![(1, off), (2, vec![brighten])])]
}

pub fn lamp() -> Program {
    Program {
        precision: Precision::Double,
        registers: vec![
            Register::new("phase", Type::Int, Role::State),
            Register::new("active", Type::Int, Role::State),
            Register {
                length: Some(6),
                enumeration: Some(EnumId(0)),
                ..Register::new("levels", Type::Int, Role::Data)
            },
            Register::new("press", Type::Bool, Role::Event),
            Register::new("force", Type::Float, Role::Temporary),
        ],
        strings: vec![String::new(), "hall".into()],
        functions: vec![Function {
            name: "daylight".into(),
            kind: FunctionKind::Query,
            parameters: vec![Parameter::new("room", ValueType::String)],
            result: Some(ValueType::Float),
        }],
        faults: vec![FaultSite {
            kind: FaultKind::RunawayLoop,
            message: "this loop does not end".into(),
            location: Location { line: 7, column: 5, ..Location::default() },
        }],
        routines: vec![Routine { name: "nothing".into(), body: vec![] }, Routine { name: "tick".into(), body: tick() }],
        entry_points: EntryPoints { tick: RoutineId::new(TICK), ..EntryPoints::default() },
        outline: outline(),
    }
}

/// The lamp with a tick whose statements and innermost expression nest as deeply as asked.
pub fn nested(statements: usize, expression: usize) -> Program {
    let value = (1..expression).fold(Expr::int(1), |inner, _| Expr::int(1).binary(BinaryOp::Add, inner));
    let assign = Stmt::Assign(ACTIVE, value);
    let mut program = lamp();
    program.routines[TICK].body =
        vec![(1..statements).fold(assign, |inner, _| Stmt::Switch(Expr::int(0), vec![(0, vec![inner])]))];
    program
}

/// Runs `work` on a stack as small as those of game engines' worker threads.
pub fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(512 << 10).spawn(work).unwrap().join().unwrap();
}
