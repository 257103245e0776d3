//! Lowers a switch for lanes: by decoding planes, or else by comparisons.

use tickchart_program::{BinaryOp, Expr};

use super::facts::Facts;
use super::lower::Lowerer;
use super::{ColumnId, Mask, Op, Test};
use crate::code::InUse;
use crate::memory::Offset;
use crate::plan::{self, Kind, Node, Shared, Switch, WIDEST_DECODE, runs};

type Case<'a> = plan::Case<'a, Node<'a>>;

/// The most cases that are tested one after the other. More are halved first.
const LONGEST_CHAIN: usize = 4;

/// A bit for each of the keys that fit so many bits.
fn key_set(keys: impl Iterator<Item = i32>, bits: u8) -> u8 {
    keys.filter(|key| (0..1 << bits).contains(key)).fold(0, |set, key| set | 1 << key)
}

/// Whether the code finds an empty mask about as soon as a test for that would.
fn skips_by_itself(block: &[Node<'_>]) -> bool {
    let [Node::If(condition, ..)] = block else { return false };
    condition.operands().all(|operand| matches!(operand, Expr::Read(_) | Expr::Constant(_)))
}

/// Whether `value` is one of the `keys`.
fn is_among(value: &Expr, keys: &[i32]) -> Expr {
    let test = |op, key| value.clone().binary(op, Expr::int(key));
    let tests = runs(keys).map(|run| match *run {
        [low, .., high] => test(BinaryOp::GreaterOrEqual, low).binary(BinaryOp::And, test(BinaryOp::LessOrEqual, high)),
        _ => test(BinaryOp::Equal, run[0]),
    });
    tests.reduce(|a, b| a.binary(BinaryOp::Or, b)).unwrap_or(Expr::bool(false))
}

impl Lowerer<'_> {
    pub fn switch(&mut self, value: &Expr, switch: &Switch<Node<'_>>) {
        let (shared, mut cases) = switch.in_block_order();
        let offset = if let Expr::Read(_) | Expr::Constant(_) = value {
            self.values.value(value).0
        } else {
            let kept = self.values.target.variable(Kind::Narrow);
            self.values.assign_to(kept, value);
            self.values.in_use = InUse::default();
            kept
        };
        let planes = self.values.target.planes(offset);
        if let Some((_, bits)) = planes {
            cases.retain(|(key, _)| (0..1 << bits).contains(key));
        }
        if let Some((first, bits @ 2..=WIDEST_DECODE)) = planes.filter(|_| !shared.is_empty()) {
            return self.with_shared(first, bits, &shared, &cases);
        }
        for Shared { assignment, keys, .. } in shared {
            self.block(&[Node::If(&is_among(value, &keys), vec![assignment.clone()], Vec::new())]);
        }
        match (planes, &cases[..]) {
            (Some((first, bits)), [] | [_, _, ..]) => self.by_planes(first, bits, &cases),
            _ => self.by_halves(offset, &cases),
        }
    }

    /// Sorts the lanes into a mask for each key, and gives `cases` the first of those. A spare one follows them.
    fn decoded(&mut self, value: ColumnId, bits: u8, keys: u8, cases: impl FnOnce(&mut Self, Mask)) {
        let (from, to) = self.descend((1 << bits) + 1);
        self.push(Op::Decode { to, from, value, bits, keys });
        cases(self, to);
        self.ascend(from, to);
    }

    fn with_shared(&mut self, first: ColumnId, bits: u8, shared: &[Shared<'_, Node<'_>>], others: &[Case<'_>]) {
        let cases = shared.iter().flat_map(|shared| &shared.early).chain(others);
        let keys = shared.iter().flat_map(|shared| &shared.keys).chain(cases.map(|(key, _)| key));
        self.decoded(first, bits, key_set(keys.copied(), bits), |this, masks| {
            let (spare, mut after_early) = (masks + (1 << bits), Vec::new());
            for Shared { early, assignment, keys } in shared {
                let mut chosen = u16::from(key_set(keys.iter().copied(), bits));
                if !early.is_empty() {
                    // The union of no masks empties the spare one.
                    this.push(Op::Unite { to: spare, first: masks, chosen: 0, skip: this.here() + 1 });
                    let (outer, before) = (this.postponed.replace(spare), this.values.target.facts);
                    this.cases(masks, first, bits, early);
                    this.postponed = outer;
                    after_early.push(std::mem::replace(&mut this.values.target.facts, before));
                    chosen |= 1 << (1 << bits);
                }
                this.shared_assignment(masks, chosen, assignment);
            }
            this.cases(masks, first, bits, others);
            this.values.target.facts = after_early.into_iter().fold(this.values.target.facts, Facts::joined);
        });
    }

    fn shared_assignment(&mut self, first: Mask, chosen: u16, assignment: &Node<'_>) {
        let ((outer, to), facts) = (self.descend(1), self.values.target.facts);
        let unite = self.push(Op::Unite { to, first, chosen, skip: 0 });
        // Postponed lanes may have changed their planes.
        self.values.target.facts = facts.joined(Facts::default());
        self.block(std::slice::from_ref(assignment));
        self.land(unite);
        self.values.target.facts = self.values.target.facts.joined(facts);
        self.ascend(outer, to);
    }

    fn cases(&mut self, masks: Mask, first: ColumnId, bits: u8, cases: &[Case<'_>]) {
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
    fn by_planes(&mut self, first: ColumnId, bits: u8, cases: &[Case<'_>]) {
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

    fn by_halves(&mut self, value: Offset, cases: &[Case<'_>]) {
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
}
