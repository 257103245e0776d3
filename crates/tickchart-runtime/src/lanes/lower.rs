//! Builds the lanes executor's code.
//!
//! A branch writes only its own lanes. So a later branch of the same `If` or `Switch` can still read the
//! condition's registers, and its lanes are those of the outer mask that have not run yet.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tickchart_program::{BinaryOp, Block, Constant, Expr, FaultId, Stmt, Type, UnaryOp};

use super::facts::Facts;
use super::hoist::{Case, find_postponable, is_among, take_shared_head};
use super::select::Builder;
use super::{ALL, Area, Code, Mask, Op, Test, WIDEST_DECODE, ZEROS};
use crate::Settings;
use crate::code::{InUse, Lowering, Prepared, Step, Target};
use crate::kernels::Processor;
use crate::memory::Address;
use crate::shape::{Kind, Shape};
use crate::storage::{Layout, Place};

/// The most cases that are tested one after the other. More are halved first.
const LONGEST_CHAIN: usize = 4;

/// Where a routine's code and masks are. Its masks lie above those of all routines that it runs.
#[derive(Clone, Copy, Default)]
struct Placed {
    start: u32,
    entry: Mask,
    last: Mask,
}

struct Lowerer<'a> {
    values: Lowering<'a, Builder>,
    routines: Vec<Placed>,
    /// The highest mask that is in use.
    top: Mask,
    /// The highest mask of the routine being lowered.
    last: Mask,
    fuel: Option<Address>,
    /// Assignments, by their address, that only add their lanes to a mask, under which they run later.
    postponed: FxHashMap<*const Stmt, Mask>,
}

impl Code {
    pub fn new(source: &Prepared<'_>, shape: &Shape, settings: &Settings) -> Self {
        let mut lowerer = Lowerer {
            values: Lowering::new(source, builder(source, shape, settings)),
            routines: vec![Placed::default(); source.routines.len()],
            top: ALL,
            last: ALL,
            fuel: None,
            postponed: FxHashMap::default(),
        };
        for (index, is_reached) in Stmt::reachable(&source.routines, [source.tick]).into_iter().enumerate() {
            if is_reached {
                lowerer.routine(index, settings.loop_fuel);
            }
        }
        let tick = lowerer.routines[source.tick.index()];
        let Builder { mut code, uses_delta_time, delta_time, .. } = lowerer.values.target;
        (code.start, code.entry, code.last) = (tick.start, tick.entry, tick.last);
        code.delta_time = code.scratch_layout.place(delta_time).filter(|_| uses_delta_time).unwrap_or(code.delta_time);
        code
    }
}

fn builder(source: &Prepared<'_>, shape: &Shape, settings: &Settings) -> Builder {
    let layout = Layout::rows(shape.extent.row_words).with(shape.persistent.iter().map(|index| &shape.homes[*index]));
    // The planes and the columns that are reserved come before those of the temporaries.
    let reserved = Layout { planes: 2, narrow: 1, wide: 1, ..Layout::rows(source.frame.row_words) };
    let mut scratch_layout = reserved.with(source.temporaries.iter().map(|index| &source.homes[*index]));
    let float = Kind::of(Type::Float, source.program.precision);
    let delta_time = Address::new(false, scratch_layout.add(float), float == Kind::Wide);
    let code = Code {
        ops: Vec::new(),
        steps: Vec::new(),
        constants: Default::default(),
        start: 0,
        entry: ALL,
        last: ALL,
        processor: Processor::new(settings.kernels),
        layout: Arc::new(layout),
        scratch_layout,
        delta_time: Place::Constant(0),
    };
    Builder {
        code,
        mask: ALL,
        delta_time,
        uses_delta_time: false,
        intermediates: FxHashSet::default(),
        facts: Facts::default(),
    }
}

fn assigns_constants(block: &Block) -> bool {
    !block.is_empty() && block.iter().all(|statement| matches!(statement, Stmt::Assign(_, Expr::Constant(_))))
}

/// A bit for each of the keys that fit so many bits.
fn key_set(keys: impl Iterator<Item = i32>, bits: u8) -> u8 {
    keys.filter(|key| (0..1 << bits).contains(key)).fold(0, |set, key| set | 1 << key)
}

/// Whether the code finds an empty mask about as soon as a test for that would.
fn skips_by_itself(block: &[Stmt]) -> bool {
    let [Stmt::If(condition, ..)] = block else { return false };
    condition.operands().all(|operand| matches!(operand, Expr::Read(_) | Expr::Constant(_)))
}

/// What runs in the lanes on one side of a test; `None` if nothing does.
type Branch<'b, 'a> = Option<&'b dyn Fn(&mut Lowerer<'a>)>;

impl<'a> Lowerer<'a> {
    fn here(&self) -> u32 {
        self.values.target.code.ops.len() as u32
    }

    fn push(&mut self, op: Op) -> u32 {
        self.values.target.code.ops.push(op);
        self.here() - 1
    }

    /// Makes the instruction at `index` skip to here.
    fn land(&mut self, index: u32) {
        let here = self.here();
        if let Op::Narrow { skip, .. }
        | Op::Flip { skip, .. }
        | Op::Unite { skip, .. }
        | Op::Enter { skip, .. }
        | Op::Take { skip: Some(skip), .. } = &mut self.values.target.code.ops[index as usize]
        {
            *skip = here;
        }
    }

    /// Takes `count` masks until [`ascend`](Self::ascend), and moves on to the first. Returns the outer mask and that.
    fn descend(&mut self, count: Mask) -> (Mask, Mask) {
        let first = self.top + 1;
        self.top += count;
        self.last = self.last.max(self.top);
        (std::mem::replace(&mut self.values.target.mask, first), first)
    }

    fn ascend(&mut self, outer: Mask, first: Mask) {
        (self.values.target.mask, self.top) = (outer, first - 1);
    }

    /// Lowers one of several branches, in which these facts hold at first.
    fn branch(&mut self, facts: Facts, code: impl FnOnce(&mut Self)) {
        let of_others = std::mem::replace(&mut self.values.target.facts, facts);
        code(self);
        self.values.target.facts = self.values.target.facts.joined(of_others);
    }

    fn routine(&mut self, index: usize, fuel: u32) {
        let source = self.values.source;
        let mut below = ALL;
        Stmt::visit_all(&source.routines[index], &mut |statement| match statement {
            Stmt::Run(callee) => below = below.max(self.routines[callee.index()].last),
            Stmt::While(..) if self.fuel.is_none() => self.fuel = Some(self.values.target.variable(Kind::Narrow)),
            _ => {}
        });
        let (start, entry) = (self.here(), below + 1);
        (self.values.target.mask, self.top, self.last) = (entry, entry, entry);
        if let Some(tank) = self.fuel.filter(|_| index == source.tick.index()) {
            self.values.assign_to(tank, &Expr::int(fuel as i32));
        }
        self.block(&source.routines[index]);
        self.values.target.settle();
        self.push(Op::Return);
        self.routines[index] = Placed { start, entry, last: self.last };
    }

    fn block(&mut self, block: &[Stmt]) {
        for statement in block {
            match statement {
                Stmt::If(condition, then, otherwise) => {
                    let test = self.condition(condition);
                    // The side that comes first can become part of the test's instruction.
                    let is_swapped = assigns_constants(otherwise) && !assigns_constants(then);
                    let (test, then, otherwise) =
                        if is_swapped { (!test, otherwise, then) } else { (test, then, otherwise) };
                    let (run_then, run_otherwise) =
                        (|this: &mut Self| this.block(then), |this: &mut Self| this.block(otherwise));
                    self.split(
                        test,
                        (!then.is_empty()).then_some(&run_then),
                        (!otherwise.is_empty()).then_some(&run_otherwise),
                    );
                }
                Stmt::Switch(value, cases) => self.switch(value, cases),
                Stmt::While(condition, body, fault) => self.repeat(condition, body, *fault),
                Stmt::Run(callee) => {
                    let Placed { start, entry, .. } = self.routines[callee.index()];
                    self.values.target.settle();
                    self.push(Op::Run { to: entry, from: self.values.target.mask, start });
                }
                _ if let Some(to) = self.postponed.remove(&std::ptr::from_ref(statement)) => {
                    self.values.target.flush();
                    self.push(Op::Include { to, from: self.values.target.mask });
                }
                _ => self.values.simple(statement),
            }
        }
    }

    fn condition(&mut self, condition: &Expr) -> Test {
        match condition {
            Expr::Unary(UnaryOp::Not, inner) => !self.condition(inner),
            Expr::Binary(BinaryOp::NotEqual, left, right) => {
                !self.condition(&Expr::Binary(BinaryOp::Equal, left.clone(), right.clone()))
            }
            _ => {
                let value = self.values.value(condition).0;
                self.test(value)
            }
        }
    }

    fn test(&mut self, value: Address) -> Test {
        let test = self.values.target.test(value).unwrap_or_else(|| {
            let copy = self.values.intermediate(Type::Bool);
            self.values.target.emit(Step::Move { to: copy, from: value });
            self.test(copy)
        });
        self.values.in_use = InUse::default();
        test
    }

    fn compare(&mut self, op: BinaryOp, left: Address, right: i32) -> Test {
        let (to, right) = (self.values.intermediate(Type::Bool), self.values.constant(Constant::Int(right)));
        self.values.target.emit(Step::Binary { op, ty: Type::Int, to, left, right });
        self.test(to)
    }

    fn split(&mut self, test: Test, then: Branch<'_, 'a>, otherwise: Branch<'_, 'a>) {
        let Some(first) = then.or(otherwise) else { return };
        let (from, to) = self.descend(1);
        let (test, second) = (if then.is_some() { test } else { !test }, then.and(otherwise));
        let mut last = self.push(Op::Narrow { to, from, test, skip: 0 });
        let facts = self.values.target.facts;
        self.branch(facts.knowing(test.plane, 1, !test.invert), first);
        let ops = &mut self.values.target.code.ops;
        if let [_, Op::Assign { constants, .. }] = &ops[last as usize..] {
            ops[last as usize] = Op::Take { to, from, test, constants: *constants, skip: second.map(|_| 0) };
            ops.pop();
        } else if second.is_some() {
            self.land(last);
            last = self.push(Op::Flip { to, from, skip: 0 });
        }
        second.inspect(|second| self.branch(facts.knowing(test.plane, 1, test.invert), second));
        self.land(last);
        self.ascend(from, to);
    }

    fn switch(&mut self, value: &Expr, cases: &[(i32, Block)]) {
        let mut cases: Vec<Case<'_>> = cases.iter().map(|(key, body)| (*key, body.as_slice())).collect();
        let heads: Vec<_> = std::iter::from_fn(|| take_shared_head(value, &mut cases)).collect();
        cases.retain(|(_, body)| !body.is_empty());
        let address = if let Expr::Read(_) | Expr::Constant(_) = value {
            self.values.value(value).0
        } else {
            let kept = self.values.target.variable(Kind::Narrow);
            self.values.assign_to(kept, value);
            self.values.in_use = InUse::default();
            kept
        };
        let planes = self.values.target.planes(address);
        if let Some((_, bits)) = planes {
            cases.retain(|(key, _)| (0..1 << bits).contains(key));
        }
        if let Some((first, bits @ 2..=WIDEST_DECODE)) = planes.filter(|_| !heads.is_empty()) {
            return self.with_heads(first, bits, &heads, &cases);
        }
        for (keys, head) in heads {
            self.block(&[Stmt::If(is_among(value, &keys), vec![head.clone()], Vec::new())]);
        }
        match (planes, &cases[..]) {
            (Some((first, bits)), [] | [_, _, ..]) => self.by_planes(first, bits, &cases),
            _ => self.by_halves(address, &cases),
        }
    }

    /// Sorts the lanes into a mask for each key, and gives `cases` the first of those. A spare one follows them.
    fn decoded(&mut self, value: Area, bits: u8, keys: u8, cases: impl FnOnce(&mut Self, Mask)) {
        let (from, to) = self.descend((1 << bits) + 1);
        self.push(Op::Decode { to, from, value, bits, keys });
        cases(self, to);
        self.ascend(from, to);
    }

    /// Cases that have the first head further inside go first, so that it runs once for them too.
    fn with_heads(&mut self, first: Area, bits: u8, heads: &[(Vec<i32>, &Stmt)], cases: &[Case<'_>]) {
        let shared = heads.iter().fold(0, |all, (keys, _)| all | key_set(keys.iter().copied(), bits));
        let inside = |(key, body): &Case<'_>| {
            find_postponable(body, heads[0].1).filter(|_| shared >> key & 1 == 0).map(std::ptr::from_ref)
        };
        let (early, others): (Vec<Case<'_>>, Vec<Case<'_>>) = cases.iter().partition(|case| inside(case).is_some());
        self.decoded(first, bits, shared | key_set(cases.iter().map(|(key, _)| *key), bits), |this, masks| {
            let (spare, before) = (masks + (1 << bits), this.values.target.facts);
            let mut postponed = u16::from(!early.is_empty()) << (1 << bits);
            if postponed != 0 {
                this.push(Op::Unite { to: spare, first: masks, chosen: 0, skip: this.here() + 1 });
            }
            this.postponed.extend(early.iter().filter_map(inside).map(|statement| (statement, spare)));
            this.cases(masks, first, bits, &early);
            let after_early = std::mem::replace(&mut this.values.target.facts, before);
            for (keys, head) in heads {
                let chosen = u16::from(key_set(keys.iter().copied(), bits)) | std::mem::take(&mut postponed);
                this.shared_head(masks, chosen, head);
            }
            this.cases(masks, first, bits, &others);
            this.values.target.facts = this.values.target.facts.joined(after_early);
        });
    }

    fn shared_head(&mut self, first: Mask, chosen: u16, head: &Stmt) {
        let ((outer, to), facts) = (self.descend(1), self.values.target.facts);
        let unite = self.push(Op::Unite { to, first, chosen, skip: 0 });
        // Postponed lanes may have changed their planes.
        self.values.target.facts = facts.joined(Facts::default());
        self.block(std::slice::from_ref(head));
        self.land(unite);
        self.values.target.facts = self.values.target.facts.joined(facts);
        self.ascend(outer, to);
    }

    fn cases(&mut self, masks: Mask, first: Area, bits: u8, cases: &[Case<'_>]) {
        let facts = self.values.target.facts;
        for (key, body) in cases {
            let mask = masks + *key as Mask % (1 << bits);
            self.values.target.mask = mask;
            let enter = (!skips_by_itself(body)).then(|| self.push(Op::Enter { mask, skip: 0 }));
            self.branch(facts.knowing(first, bits, *key as u64), |this| this.block(body));
            enter.inspect(|enter| self.land(*enter));
        }
    }

    /// The lanes and the keys agree in all bits but the lowest `bits`.
    fn by_planes(&mut self, first: Area, bits: u8, cases: &[Case<'_>]) {
        match bits {
            _ if cases.is_empty() => {}
            0 => cases.iter().for_each(|(_, body)| self.block(body)),
            2..=WIDEST_DECODE => {
                let keys = key_set(cases.iter().map(|(key, _)| key % (1 << bits)), bits);
                self.decoded(first, bits, keys, |this, masks| this.cases(masks, first, bits, cases));
            }
            _ => {
                let bit = bits - 1;
                let (clear, set) = cases.split_at(cases.partition_point(|(key, _)| key >> bit & 1 == 0));
                let run_clear = |this: &mut Self| this.by_planes(first, bit, clear);
                let run_set = |this: &mut Self| this.by_planes(first, bit, set);
                let test = Test { plane: first.plus(bit), invert: u64::MAX };
                self.split(test, (!clear.is_empty()).then_some(&run_clear), (!set.is_empty()).then_some(&run_set));
            }
        }
    }

    fn by_halves(&mut self, value: Address, cases: &[Case<'_>]) {
        match cases {
            [] => {}
            [(key, body), rest @ ..] if cases.len() <= LONGEST_CHAIN => {
                let (test, run_rest) =
                    (self.compare(BinaryOp::Equal, value, *key), |this: &mut Self| this.by_halves(value, rest));
                self.split(test, Some(&|this| this.block(body)), (!rest.is_empty()).then_some(&run_rest));
            }
            _ => {
                let (below, above) = cases.split_at(cases.len() / 2);
                let test = self.compare(BinaryOp::Less, value, above[0].0);
                self.split(
                    test,
                    Some(&|this| this.by_halves(value, below)),
                    Some(&|this| this.by_halves(value, above)),
                );
            }
        }
    }

    fn repeat(&mut self, condition: &Expr, body: &Block, fault: FaultId) {
        let Some(fuel) = self.fuel else { return };
        self.values.target.settle();
        let (from, looping) = self.descend(1);
        let begin = self.push(Op::Narrow { to: looping, from, test: Test { plane: ZEROS, invert: u64::MAX }, skip: 0 });
        let test = self.condition(condition);
        let done = self.push(Op::Narrow { to: looping, from: looping, test, skip: 0 });
        let is_dry = self.compare(BinaryOp::Equal, fuel, 0);
        self.split(is_dry, Some(&|this| this.values.fault(fault)), None);
        let dry = self.push(Op::Narrow { to: looping, from: looping, test: !is_dry, skip: 0 });
        let one = self.values.constant(Constant::Int(1));
        self.values.target.emit(Step::Binary {
            op: BinaryOp::Subtract,
            ty: Type::Int,
            to: fuel,
            left: fuel,
            right: one,
        });
        self.block(body);
        self.values.target.settle();
        self.push(Op::Jump(begin + 1));
        [begin, done, dry].into_iter().for_each(|index| self.land(index));
        self.values.target.settle();
        self.ascend(from, looping);
    }
}
