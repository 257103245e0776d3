//! Rewrites a program so that it tells which transitions each queued event is offered to.
//!
//! SCXML has no guard for an event. Its code takes one from a queue and switches on it, so a transition whose event is
//! absent is never reached.

use std::collections::BTreeSet;

use tickchart::program::{Block, Expr, Function, FunctionKind, Mark, Parameter, RegisterId, Role, Stmt};
use tickchart::{FunctionId, Program, TransitionId, ValueType};

/// The function that hears an offer's index. No source can spell its name.
pub const LISTENER: &str = "#offer";

/// The transitions that one event can select.
pub type Offer = BTreeSet<TransitionId>;

pub fn instrument(program: &mut Program) -> Vec<Offer> {
    let mut holders = BTreeSet::new();
    for routine in &program.routines {
        Stmt::visit_all(&routine.body, &mut |statement| {
            if let Stmt::Assign(holder, Expr::ReadAt(queue, _)) = statement
                && program.registers[queue.index()].role == Role::Event
                && !program.registers[holder.index()].is_persistent()
            {
                holders.insert(*holder);
            }
        });
    }
    if holders.is_empty() {
        return Vec::new();
    }
    let listener = FunctionId::new(program.functions.len());
    let mut rewriter = Rewriter { holders, listener, taken: Vec::new(), offers: Vec::new() };
    for routine in &mut program.routines {
        let taken = rewriter.block(&mut routine.body);
        rewriter.taken.push(taken);
    }
    program.functions.extend((!rewriter.offers.is_empty()).then(|| Function {
        name: LISTENER.to_owned(),
        kind: FunctionKind::Query,
        parameters: vec![Parameter::new("", ValueType::Int)],
        result: None,
    }));
    rewriter.offers
}

struct Rewriter {
    /// The temporaries that take an event from a queue.
    holders: BTreeSet<RegisterId>,
    listener: FunctionId,
    /// What each routine so far can take. A routine runs only earlier ones.
    taken: Vec<Offer>,
    offers: Vec<Offer>,
}

impl Rewriter {
    /// Returns the transitions that the block can take.
    fn block(&mut self, block: &mut Block) -> Offer {
        let mut taken = Offer::new();
        for statement in block {
            match statement {
                Stmt::Mark(Mark::Taken(transition)) => _ = taken.insert(*transition),
                Stmt::Run(routine) => taken.extend(&self.taken[routine.index()]),
                _ => {}
            }
            let is_dispatch = matches!(statement, Stmt::Switch(Expr::Read(id), _) if self.holders.contains(id));
            for inner in statement.blocks_mut() {
                let offer = self.block(inner);
                taken.extend(&offer);
                if is_dispatch && !offer.is_empty() {
                    let arguments = vec![Expr::int(self.offers.len() as i32)];
                    inner.insert(0, Stmt::Call { function: self.listener, arguments, results: Vec::new() });
                    self.offers.push(offer);
                }
            }
        }
        taken
    }
}
