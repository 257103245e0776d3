//! The states that a flat machine can go back to.
//!
//! The top is always in the first register, and a push or a pop moves every entry along. So nothing is indexed,
//! and lanes keep each entry in a few bit-planes. A tick changes the stack at most once, at its end.

use tickchart_program::{
    BinaryOp, Block, Expr, Identity, Mark, Owner, Quantity, RegionId, Register, RegisterId, Role, StateId, Stmt, Type,
};

use super::{Draft, set, when};
use crate::{Span, fold};

pub struct StateStack {
    region: RegionId,
    entries: Vec<RegisterId>,
    /// How many entries are filled. One that is filled and 0 is a state that a reload has removed.
    pub height: RegisterId,
    /// The number of the state to remember at the end of this tick, or 0.
    pushed: RegisterId,
    pops: RegisterId,
    /// Stands in the outline for whichever state is on top.
    connector: Option<StateId>,
    /// For each of the region's states that pushes, where it does so.
    pushers: Vec<Option<Span>>,
}

impl StateStack {
    /// The region must have all its states.
    pub fn new(draft: &mut Draft<'_>, region: RegionId, capacity: u32) -> Self {
        let builder = &mut draft.builder;
        let entry = |depth| {
            let key = format!("#stack {depth}");
            let identity =
                Identity { quantity: Quantity::CoveredState, ..Identity::new(Owner::Occupant(region), &key) };
            builder.register(Register::new(key, Type::Int, Role::History).known_as(identity))
        };
        let entries: Vec<_> = (0..capacity).map(entry).collect();
        builder.program.outline.regions[region.index()].copies.clone_from(&entries);
        Self {
            region,
            entries,
            height: builder.register(Register::new("#stack height", Type::Int, Role::ResumePoint)),
            pushed: builder.temporary(Type::Int),
            pops: builder.temporary(Type::Bool),
            connector: None,
            pushers: vec![None; draft.region(region).states.len()],
        }
    }

    pub fn is_full(&self) -> Expr {
        Expr::Read(self.height).binary(BinaryOp::GreaterOrEqual, Expr::int(self.entries.len() as i32))
    }

    pub fn has_entries(&self) -> Expr {
        Expr::Read(self.height).binary(BinaryOp::Greater, Expr::int(0))
    }

    pub fn clear(&self) -> Block {
        self.entries.iter().chain([&self.height]).map(|register| Stmt::Assign(*register, Expr::int(0))).collect()
    }

    pub fn push(&mut self, draft: &Draft<'_>, state: StateId, span: Span) -> Stmt {
        let number = draft.state(state).number;
        self.pushers[number as usize - 1].get_or_insert(span);
        Stmt::Assign(self.pushed, Expr::int(number))
    }

    pub fn pop(&self) -> Stmt {
        set(self.pops, true)
    }

    /// The target of every transition that pops. It is called `name`.
    pub fn connector(&mut self, draft: &mut Draft<'_>, name: &str, span: Span) -> StateId {
        *self.connector.get_or_insert_with(|| {
            // The other keys start with a slash.
            let connector = draft.add_state(self.region, name, format!("#{name}"), span);
            draft.state_mut(connector).is_connector = true;
            draft.set_routines(connector, Block::new(), Block::new());
            connector
        })
    }

    /// `body`, and then the change that it asked for. `resume` gives the code that goes back to a state.
    pub fn around(
        &self,
        draft: &mut Draft<'_>,
        body: Block,
        mut resume: impl FnMut(&mut Draft<'_>, StateId) -> Block,
    ) -> Block {
        let Some((top, bottom)) = self.entries.first().zip(self.entries.last()) else { return body };
        let copy = |to: RegisterId, from: RegisterId| Stmt::Assign(to, Expr::Read(from));
        let mut push: Block = self.entries.windows(2).rev().map(|pair| copy(pair[1], pair[0])).collect();
        push.extend([copy(*top, self.pushed), fold::update(self.height, BinaryOp::Add, Expr::int(1))]);

        let back = draft.builder.temporary(Type::Int);
        let mut pop = vec![copy(back, *top), fold::update(self.height, BinaryOp::Subtract, Expr::int(1))];
        pop.extend(self.entries.windows(2).map(|pair| copy(pair[0], pair[1])));
        pop.push(Stmt::Assign(*bottom, Expr::int(0)));
        let mut cases = vec![(0, vec![draft.enter(draft.region(self.region).initial)])];
        for (index, push) in self.pushers.iter().enumerate() {
            let state = draft.region(self.region).states[index];
            let taken = self.connector.zip(*push).map(|(connector, span)| {
                let transition = draft.add_transition(connector, state, "is on top".to_owned(), span);
                draft.transition_mut(transition).is_return = true;
                Stmt::Mark(Mark::Taken(transition))
            });
            cases.push((index as i32 + 1, taken.into_iter().chain(resume(draft, state)).collect()));
        }
        pop.push(Stmt::Switch(Expr::Read(back), cases));

        let has_pushed = Expr::Read(self.pushed).binary(BinaryOp::NotEqual, Expr::int(0));
        let before = vec![Stmt::Assign(self.pushed, Expr::int(0)), set(self.pops, false)];
        [before, body, when(has_pushed, push), when(Expr::Read(self.pops), pop)].concat()
    }
}
