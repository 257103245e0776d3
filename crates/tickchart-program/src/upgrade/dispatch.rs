//! Versions before 3 do not say which transitions an SCXML event is tried on. Their code takes an event from a queue
//! into a temporary, and switches on that.

use std::collections::{BTreeMap, HashSet};

use crate::{Block, Dispatch, Expr, Handler, Mark, Program, Role, RoutineId, Stmt, TransitionId};

/// How often each statement may be looked at, on average. This keeps loading linear whatever the file holds.
const VISITS_PER_STATEMENT: usize = 64;

/// The transitions that a block takes itself, and the routines through which it takes more.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Summary {
    taken: Vec<TransitionId>,
    runs: Vec<RoutineId>,
}

impl Summary {
    /// `routines` has the summary of each routine that the block may run.
    fn of(block: &Block, routines: &[Self]) -> Self {
        let mut summary = Self::default();
        Stmt::visit_all(block, &mut |statement| match statement {
            Stmt::Mark(Mark::Taken(transition)) => summary.taken.push(*transition),
            Stmt::Run(routine) if routines[routine.index()].len() > 0 => summary.runs.push(*routine),
            _ => {}
        });
        summary
    }

    fn len(&self) -> usize {
        self.taken.len() + self.runs.len()
    }

    /// All that it takes, ascending; `None` if that needs more visits than are left.
    fn transitions(&self, routines: &[Self], visits_left: &mut usize) -> Option<Vec<TransitionId>> {
        let (mut transitions, mut pending, mut seen) = (Vec::new(), vec![self], HashSet::new());
        while let Some(summary) = pending.pop() {
            *visits_left = visits_left.checked_sub(summary.len())?;
            transitions.extend(&summary.taken);
            pending.extend(summary.runs.iter().filter(|id| seen.insert(**id)).map(|id| &routines[id.index()]));
        }
        transitions.sort_unstable();
        transitions.dedup();
        Some(transitions)
    }
}

pub(super) fn find(program: &Program) -> Option<Dispatch> {
    let (mut holders, mut switches, mut routines, mut visits_left) = (HashSet::new(), Vec::new(), Vec::new(), 0);
    for routine in &program.routines {
        routines.push(Summary::of(&routine.body, &routines));
        Stmt::visit_all(&routine.body, &mut |statement| {
            visits_left += VISITS_PER_STATEMENT;
            match statement {
                Stmt::Assign(holder, Expr::ReadAt(queue, _))
                    if program.registers[queue.index()].role == Role::Event
                        && !program.registers[holder.index()].is_persistent() =>
                {
                    holders.insert(*holder);
                }
                Stmt::Switch(Expr::Read(register), cases) => switches.push((*register, cases)),
                _ => {}
            }
        });
    }
    let takes_any = |(_, case): &(i32, Block)| Summary::of(case, &routines).len() > 0;
    let (event, cases) =
        switches.into_iter().find(|(register, cases)| holders.contains(register) && cases.iter().any(takes_any))?;

    let mut events = BTreeMap::<Summary, Vec<i32>>::new();
    cases.iter().for_each(|(number, case)| events.entry(Summary::of(case, &routines)).or_default().push(*number));
    let mut handlers = Vec::new();
    for (summary, events) in events.into_iter().filter(|(summary, _)| summary.len() > 0) {
        handlers.push(Handler { events, transitions: summary.transitions(&routines, &mut visits_left)? });
    }
    handlers.sort_unstable_by_key(|handler| handler.events[0]);
    Some(Dispatch { event, handlers })
}
