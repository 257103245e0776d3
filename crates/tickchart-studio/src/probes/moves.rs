//! Where the code leaves states and takes transitions.

use rustc_hash::{FxHashMap, FxHashSet};
use tickchart::program::{Block, Expr, Mark, Outline, RegisterId, Stmt};
use tickchart::{Program, StateId, TransitionId};

/// What a piece of code does, with the routines that it runs.
#[derive(Clone, Default)]
struct Summary {
    can_take: bool,
    can_dispatch: bool,
    /// The states that it is sure to leave, or to take a transition from.
    left: Vec<StateId>,
}

pub struct Moves<'a> {
    outline: &'a Outline,
    routines: Vec<Summary>,
    /// Whether a tick takes transitions in a loop, until none is left.
    pub runs_to_completion: bool,
}

impl<'a> Moves<'a> {
    pub fn of(program: &'a Program) -> Self {
        let outline = &program.outline;
        let mut moves = Self { outline, routines: Vec::new(), runs_to_completion: outline.dispatch.is_some() };
        for routine in &program.routines {
            let mut has_loop = false;
            Stmt::visit_all(&routine.body, &mut |statement| has_loop |= moves.is_eventless_loop(statement));
            moves.runs_to_completion |= has_loop;
            let (can_take, can_dispatch) = moves.reach(&routine.body);
            moves.routines.push(Summary { can_take, can_dispatch, left: moves.left_by(&routine.body) });
        }
        moves
    }

    /// Whether `block` can take a transition, and whether it can dispatch an event.
    fn reach(&self, block: &[Stmt]) -> (bool, bool) {
        let (mut can_take, mut can_dispatch) = (false, false);
        Stmt::visit_all(block, &mut |statement| match statement {
            Stmt::Mark(Mark::Taken(_)) => can_take = true,
            Stmt::Run(routine) => {
                can_take |= self.routines[routine.index()].can_take;
                can_dispatch |= self.routines[routine.index()].can_dispatch;
            }
            _ => can_dispatch |= self.is_dispatch(statement),
        });
        (can_take, can_dispatch)
    }

    pub fn takes(&self, statement: &Stmt) -> bool {
        self.reach(std::slice::from_ref(statement)).0
    }

    /// Whether it hands the event that was just taken to its transitions.
    pub fn is_dispatch(&self, statement: &Stmt) -> bool {
        let (Some(dispatch), Stmt::If(test, ..) | Stmt::Switch(test, _)) = (&self.outline.dispatch, statement) else {
            return false;
        };
        test.reads(dispatch.event) && statement.blocks().any(|block| self.reach(block).0)
    }

    pub fn is_eventless_loop(&self, statement: &Stmt) -> bool {
        matches!(statement, Stmt::While(_, body, _) if !self.outline.is_scripted && self.reach(body) == (true, false))
    }

    /// The outermost states that `block` is sure to leave, or to take a transition from.
    pub fn left_by(&self, block: &Block) -> Vec<StateId> {
        let mut all = Vec::new();
        for statement in block {
            match statement {
                Stmt::Mark(Mark::Exited(state)) => all.push(*state),
                Stmt::Mark(Mark::Taken(id)) => all.push(self.outline.transitions[id.index()].source),
                Stmt::Run(routine) => all.extend(&self.routines[routine.index()].left),
                _ => {}
            }
        }
        all.sort_unstable();
        all.dedup();
        let is_outermost = |state: &StateId| self.outline.ancestors(*state).all(|it| all.binary_search(&it).is_err());
        all.iter().copied().filter(is_outermost).collect()
    }
}

/// A transition across levels raises a flag, and a state around its source then takes it.
pub fn crossings(Program { routines, outline, .. }: &Program) -> FxHashMap<RegisterId, TransitionId> {
    let mut flags = FxHashMap::default();
    let mut note = |statement: &Stmt| {
        let Stmt::If(Expr::Read(flag), then, _) = statement else { return };
        let Some(Stmt::Mark(Mark::Taken(id))) = then.iter().find(|it| matches!(it, Stmt::Mark(Mark::Taken(_)))) else {
            return;
        };
        let transition = &outline.transitions[id.index()];
        let region = outline.states[transition.source.index()].parent;
        if outline.self_and_ancestors(transition.target).all(|state| outline.states[state.index()].parent != region) {
            flags.insert(*flag, *id);
        }
    };
    routines.iter().for_each(|routine| Stmt::visit_all(&routine.body, &mut note));
    flags
}

/// The transitions that are not `coded`, although none that always fires comes before them.
pub fn impossible(
    outline: &Outline,
    coded: &FxHashSet<TransitionId>,
    has_guard: impl Fn(TransitionId) -> bool,
) -> FxHashSet<TransitionId> {
    let (all, mut first_certain) = (|| (0..).map(TransitionId).zip(&outline.transitions), FxHashMap::default());
    for (id, transition) in all().filter(|(id, it)| coded.contains(id) && !has_guard(*id) && !it.kind.awaits_end()) {
        first_certain.entry(transition.source).or_insert(id);
    }
    let is_shadowed = |id: TransitionId, source: StateId| {
        first_certain.get(&source).is_some_and(|first| *first < id)
            || outline.ancestors(source).any(|around| first_certain.contains_key(&around))
    };
    all().filter(|(id, it)| !coded.contains(id) && !is_shadowed(*id, it.source)).map(|(id, _)| id).collect()
}

/// The transitions that only one branch of a script's `if` leads to, each with the outcome that does. `own` has the
/// probes of its condition.
pub fn ways(outline: &Outline, own: TransitionId, branches: [&Block; 2]) -> Vec<(TransitionId, bool)> {
    let [then, otherwise] = branches.map(|block| {
        let mut taken = Vec::new();
        Stmt::visit_all(block, &mut |statement| {
            if let Stmt::Mark(Mark::Taken(transition)) = statement {
                taken.push(*transition);
            }
        });
        taken
    });
    let only = |these: &[TransitionId], others: &[TransitionId], outcome| -> Vec<_> {
        these.iter().filter(|id| !others.contains(id)).map(|id| (*id, outcome)).collect()
    };
    let mut ways = [only(&then, &otherwise, true), only(&otherwise, &then, false)].concat();
    // After a wait the script goes on elsewhere. Only the trigger then tells that a transition is in an `else`.
    let is_later = !then.contains(&own) && !otherwise.contains(&own);
    ways.extend((is_later && !outline.transitions[own.index()].trigger.contains("not (")).then_some((own, true)));
    ways
}
