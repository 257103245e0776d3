//! Chooses the instruction for a [`Step`]. What has none runs lane by lane.

use rustc_hash::FxHashSet;
use tickchart_program::arithmetic::{compare, int_binary};
use tickchart_program::{BinaryOp, Type, UnaryOp};

use super::run::spread;
use super::{Area, Code, Compare, Compute, Formula, Input, Mask, Number, Op, Relation, Store, Test, ZEROS};
use crate::code::{Step, Target};
use crate::memory::Address;
use crate::shape::Kind;
use crate::storage::Place;

pub(super) struct Builder {
    pub code: Code,
    /// The mask that the code being emitted runs under.
    pub mask: Mask,
    pub delta_time: Address,
    pub uses_delta_time: bool,
    /// Places that hold nothing from one statement to the next.
    pub intermediates: FxHashSet<Address>,
}

impl Target for Builder {
    fn intermediate(&mut self, kind: Kind) -> Address {
        let address = self.variable(kind);
        self.intermediates.insert(address);
        address
    }

    fn constant(&mut self, bits: u64, is_wide: bool) -> Address {
        Address::new(false, self.code.scratch_layout.add_place(Place::Constant(bits)), is_wide)
    }

    fn delta_time(&mut self) -> Address {
        self.uses_delta_time = true;
        self.delta_time
    }

    fn emit(&mut self, step: Step) {
        if self.emit_for_all(&step).is_none() {
            self.code.ops.push(Op::Each { step: self.code.steps.len() as u32, mask: self.mask });
            self.code.steps.push(step);
        }
    }
}

fn number(ty: Type, at: Address) -> Number {
    match (ty, at.is_wide()) {
        (Type::Float, true) => Number::Double,
        (Type::Float, false) => Number::Single,
        (_, true) => Number::Entity,
        (_, false) => Number::Int,
    }
}

impl Builder {
    /// A new place in the scratch block.
    pub fn variable(&mut self, kind: Kind) -> Address {
        Address::new(false, self.code.scratch_layout.add(kind), kind == Kind::Wide)
    }

    fn place(&self, at: Address) -> Option<Place> {
        (if at.in_instance() { &self.code.layout } else { &self.code.scratch_layout }).place(at)
    }

    /// The first plane of a bool or a bit-sliced int, and how many it has.
    pub fn planes(&self, at: Address) -> Option<(Area, u8)> {
        let Place::Planes { first, bits } = self.place(at)? else { return None };
        Some((Area { in_instance: at.in_instance(), index: first }, bits))
    }

    fn bits_of_constant(&self, at: Address) -> Option<u64> {
        if let Place::Constant(bits) = self.place(at)? { Some(bits) } else { None }
    }

    pub fn test(&self, at: Address) -> Option<Test> {
        let constant = self.bits_of_constant(at).map(|bits| Test { plane: ZEROS, invert: bits != 0 });
        constant.or_else(|| Some(Test { plane: self.planes(at)?.0, invert: false }))
    }

    fn column(&self, at: Address) -> Option<Area> {
        let (Place::Narrow(index) | Place::Wide(index)) = self.place(at)? else { return None };
        Some(Area { in_instance: at.in_instance(), index })
    }

    fn input(&self, at: Address) -> Option<Input> {
        let column = self.column(at).map(if at == self.delta_time { Input::DeltaTime } else { Input::Column });
        column.or_else(|| self.bits_of_constant(at).map(Input::Constant))
    }

    /// A left operand must be a column, so a constant is spread over a spare one.
    fn left_column(&mut self, at: Address) -> Option<Area> {
        self.column(at).or_else(|| {
            let spare = Area { in_instance: false, index: 0 };
            let store = Store { to: spare, is_wide: at.is_wide(), bits: self.bits_of_constant(at)? };
            self.assign(|code| code.stores.push(store));
            Some(spare)
        })
    }

    /// Emits the constants that `add` appends to the code's tables, in one instruction with those just before.
    /// No jump lands between two such, since a branch's code has a mask of its own.
    fn assign(&mut self, add: impl FnOnce(&mut Code)) {
        let code = &mut self.code;
        let first = match code.ops.pop_if(|op| matches!(op, Op::Assign { mask, .. } if *mask == self.mask)) {
            Some(Op::Assign { fills, stores, .. }) => (fills.start, stores.start),
            _ => (code.fills.len() as u32, code.stores.len() as u32),
        };
        add(code);
        let (fills, stores) = (first.0..code.fills.len() as u32, first.1..code.stores.len() as u32);
        code.ops.push(Op::Assign { fills, stores, mask: self.mask });
    }

    fn fill(&mut self, to: Area, bits: u8, value: u64) {
        self.assign(|code| code.fills.extend((0..bits).map(|bit| (to.plus(bit), spread(value >> bit & 1 != 0)))));
    }

    fn move_column(&mut self, to: Address, from: Address) -> Option<()> {
        let Some(bits) = self.bits_of_constant(from) else {
            return self.compute(Formula::Copy, number(Type::Int, to), to, to, from);
        };
        let store = Store { to: self.column(to)?, is_wide: to.is_wide(), bits };
        self.assign(|code| code.stores.push(store));
        Some(())
    }

    /// Emits instructions that handle all lanes at once, if there are such.
    fn emit_for_all(&mut self, step: &Step) -> Option<()> {
        use {BinaryOp as B, UnaryOp as U};
        match *step {
            Step::Move { to, from } if self.planes(to).is_some() => self.move_planes(to, from),
            Step::Move { to, from } => self.move_column(to, from),
            Step::Unary { op: U::Not, ty: Type::Bool, to, from } => self.logic(to, from, from, |a, _| !a),
            Step::Unary { ty: Type::Bool, to, from, .. } => {
                let (zero, one) = (self.constant(0, false), self.constant(1, false));
                self.select(to, from, one, zero)
            }
            Step::Unary { op: op @ U::ToFloat, to, from, .. } => {
                self.compute(Formula::Unary(op), number(Type::Float, to), to, from, from)
            }
            Step::Unary { op, ty, to, from } => match op {
                U::Not | U::Negate | U::Abs | U::ToInt | U::Floor | U::Ceil | U::Sqrt | U::RandomStep => {
                    self.compute(Formula::Unary(op), number(ty, from), to, from, from)
                }
                _ => None,
            },
            Step::Binary { op, ty: Type::Bool, to, left, right } => self.logic(to, left, right, |a, b| {
                if op.is_comparison() { compare(op, a, b) } else { int_binary(op, a.into(), b.into()) != 0 }
            }),
            Step::Binary { ty: Type::String, .. }
            | Step::Binary { op: B::Remainder | B::Power | B::Atan2, .. }
            | Step::Binary { op: B::Divide, ty: Type::Int, .. } => None,
            Step::Binary { op, ty, to, left, right } if op.is_comparison() => {
                self.rank(op, to, left, right).or_else(|| self.compare(op, number(ty, left), to, left, right))
            }
            Step::Binary { op, ty, to, left, right } => {
                self.compute(Formula::Binary(op), number(ty, to), to, left, right)
            }
            Step::Select { to, condition, then, otherwise } => self.select(to, condition, then, otherwise),
            Step::Load { .. } | Step::Store { .. } | Step::SetText { .. } | Step::Call { .. } | Step::Report { .. } => {
                None
            }
        }
    }

    fn move_planes(&mut self, to: Address, from: Address) -> Option<()> {
        let ((to, bits), mask) = (self.planes(to)?, self.mask);
        if let Some(value) = self.bits_of_constant(from) {
            self.fill(to, bits, value);
            return Some(());
        }
        let (from, from_bits) = self.planes(from)?;
        for bit in 0..bits {
            let source = if bit < from_bits { from.plus(bit) } else { ZEROS };
            self.code.ops.push(Op::Logic { table: 0b1010, to: to.plus(bit), left: source, right: source, mask });
        }
        Some(())
    }

    fn logic(
        &mut self,
        to: Address,
        left: Address,
        right: Address,
        function: impl Fn(bool, bool) -> bool,
    ) -> Option<()> {
        let (to, left, right) = (self.planes(to)?.0, self.test(left)?, self.test(right)?);
        let result = |case: u8| function((case & 1 != 0) != left.invert, (case & 2 != 0) != right.invert);
        let table = (0..4).map(|case| u8::from(result(case)) << case).sum();
        self.code.ops.push(Op::Logic { table, to, left: left.plane, right: right.plane, mask: self.mask });
        Some(())
    }

    fn rank(&mut self, op: BinaryOp, to: Address, left: Address, right: Address) -> Option<()> {
        let (to, (left, bits), right) = (self.planes(to)?.0, self.planes(left)?, self.bits_of_constant(right)? as u32);
        if right >> bits == 0 {
            self.code.ops.push(Op::Rank { op, to, left, bits, right, mask: self.mask });
        } else {
            // Every value of the planes is on the same side of the constant as 0 is.
            self.fill(to, 1, compare(op, 0, right as i32).into());
        }
        Some(())
    }

    fn compare(&mut self, op: BinaryOp, number: Number, to: Address, left: Address, right: Address) -> Option<()> {
        let (right, left) = (self.input(right)?, self.left_column(left)?);
        let (relation, is_mirrored) = match op {
            BinaryOp::Less | BinaryOp::Greater => (Relation::Less, op == BinaryOp::Greater),
            BinaryOp::LessOrEqual | BinaryOp::GreaterOrEqual => (Relation::LessOrEqual, op == BinaryOp::GreaterOrEqual),
            _ => (Relation::Equal, false),
        };
        let to = Test { plane: self.planes(to)?.0, invert: op == BinaryOp::NotEqual };
        self.code.ops.push(Op::Compare(self.code.comparisons.len() as u32));
        self.code.comparisons.push(Compare { relation, is_mirrored, number, to, left, right, mask: self.mask });
        Some(())
    }

    fn compute(&mut self, formula: Formula, number: Number, to: Address, left: Address, right: Address) -> Option<()> {
        let may_overwrite = self.intermediates.contains(&to);
        let (to, right, left) = (self.column(to)?, self.input(right)?, self.left_column(left)?);
        self.code.ops.push(Op::Compute(self.code.computations.len() as u32));
        self.code.computations.push(Compute { formula, number, to, left, right, mask: self.mask, may_overwrite });
        Some(())
    }

    fn select(&mut self, to: Address, condition: Address, then: Address, otherwise: Address) -> Option<()> {
        let test = self.test(condition)?;
        let (then, otherwise) = if test.invert { (otherwise, then) } else { (then, otherwise) };
        self.compute(Formula::Select(test.plane), number(Type::Int, to), to, then, otherwise)
    }
}
