//! What code does to the variables that threads share.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHasher};
use tickchart_program::{BinaryOp, Constant, Expr, RegisterId};

use super::{Flow, Node, NodeId};
use crate::Span;
use crate::builder::Builder;

/// A region, a during action or an equation. Two are concurrent unless one is inside the other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Thread(pub(super) u32);

impl Thread {
    pub const ROOT: Self = Self(0);
}

/// What the scheduler takes for one variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub register: RegisterId,
    /// A signal's value while its emissions are still coming in, as opposed to the value that can be read.
    pub is_pending: bool,
    /// `None` for a single value, and for an element whose index is computed.
    pub element: Option<u32>,
}

impl Key {
    pub fn new(register: RegisterId, index: Option<&Expr>) -> Self {
        let element = match index {
            Some(Expr::Constant(Constant::Int(index))) => Some(*index as u32),
            _ => None,
        };
        Self { register, is_pending: false, element }
    }

    pub fn pending(self) -> Self {
        Self { is_pending: true, ..self }
    }
}

/// Updates of one kind give the same result in any order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Update(u8);

impl Update {
    /// `x = e` where `e` reads `x`. These need not commute, so they keep the order in which they are written.
    pub const PLAIN: Self = Self(u8::MAX);

    /// A host function changes an argument, or a region changes its state.
    pub const OPAQUE: Self = Self(u8::MAX - 1);

    pub fn by(op: BinaryOp) -> Self {
        Self(if op == BinaryOp::Subtract { BinaryOp::Add } else { op } as u8)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    /// With a number that is the same for equal expressions.
    Initialise(u64),
    Update(Update),
    Read,
}

impl Class {
    pub fn initialise(value: &Expr) -> Self {
        let mut hasher = FxHasher::default();
        hash(value, &mut hasher);
        Self::Initialise(hasher.finish())
    }

    /// Concurrent accesses run by ascending stage.
    pub(super) fn stage(self) -> usize {
        match self {
            Self::Initialise(_) => 0,
            Self::Update(_) => 1,
            Self::Read => 2,
        }
    }
}

fn hash(expr: &Expr, hasher: &mut FxHasher) {
    std::mem::discriminant(expr).hash(hasher);
    match expr {
        Expr::Constant(Constant::Bool(value)) => value.hash(hasher),
        Expr::Constant(Constant::Int(value)) => value.hash(hasher),
        Expr::Constant(Constant::Float(value)) => value.to_bits().hash(hasher),
        Expr::Constant(Constant::String(value)) => value.hash(hasher),
        Expr::Constant(Constant::Entity(value)) => value.hash(hasher),
        Expr::Read(register) | Expr::ReadAt(register, _) => register.hash(hasher),
        Expr::Unary(op, _) => op.hash(hasher),
        Expr::Binary(op, ..) => op.hash(hasher),
        Expr::DeltaTime | Expr::Select(..) | Expr::Probe(..) => {}
    }
    expr.operands().for_each(|operand| hash(operand, hasher));
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Access {
    pub key: Key,
    pub class: Class,
    pub span: Span,
}

/// The reads in some expressions.
pub fn reads<'e>(expressions: impl IntoIterator<Item = &'e Expr>, span: Span) -> Vec<Access> {
    fn collect(expr: &Expr, span: Span, accesses: &mut Vec<Access>) {
        expr.operands().for_each(|operand| collect(operand, span, accesses));
        let key = match expr {
            Expr::Read(register) => Key::new(*register, None),
            Expr::ReadAt(register, index) => Key::new(*register, Some(index)),
            _ => return,
        };
        accesses.push(Access { key, class: Class::Read, span });
    }
    let mut accesses = Vec::new();
    expressions.into_iter().for_each(|expr| collect(expr, span, &mut accesses));
    accesses.reverse();
    accesses
}

/// Sorted accesses, with one example of each class. Two classes of each stage are enough to show any conflict.
pub(super) type Summary = Rc<[Access]>;

struct Usage {
    /// The innermost thread that contains every access. Outside it, the register is of no interest.
    home: Thread,
    is_written: bool,
    elements: BTreeSet<u32>,
}

/// For each node, the accesses that a thread concurrent with it might have to wait for.
pub(super) struct Summaries {
    usage: FxHashMap<RegisterId, Usage>,
    by_node: Vec<Summary>,
}

impl Summaries {
    /// `None` if it takes too much work.
    pub fn new(flow: &Flow, builder: &mut Builder) -> Option<Self> {
        let mut usage: FxHashMap<RegisterId, Usage> = FxHashMap::default();
        for entry in &flow.entries {
            for access in &entry.accesses {
                let first = || Usage { home: entry.thread, is_written: false, elements: BTreeSet::new() };
                let usage = usage.entry(access.key.register).or_insert_with(first);
                usage.is_written |= access.class != Class::Read;
                usage.elements.extend(access.key.element);
                usage.home = flow.common_thread(usage.home, entry.thread);
            }
        }
        let mut summaries = Self { usage, by_node: Vec::with_capacity(flow.entries.len()) };
        let empty: Summary = Rc::new([]);
        for id in (0..flow.entries.len() as u32).map(NodeId) {
            let summary = summaries.summarise(flow, id, builder).unwrap_or_else(|| empty.clone());
            summaries.by_node.push(summary);
            if builder.excess(Span::default()).is_some() {
                return None;
            }
        }
        Some(summaries)
    }

    pub fn of(&self, id: NodeId) -> &[Access] {
        &self.by_node[id.index()]
    }

    fn matters_outside(&self, flow: &Flow, key: Key, thread: Thread) -> bool {
        self.usage
            .get(&key.register)
            .is_some_and(|usage| usage.is_written && flow.depth(usage.home) < flow.depth(thread))
    }

    /// The accesses of a node without those of its parts. A computed index touches every element.
    pub fn own(&self, flow: &Flow, id: NodeId) -> Vec<Access> {
        let entry = &flow.entries[id.index()];
        let mut accesses = Vec::new();
        for access in entry.accesses.iter().filter(|access| self.matters_outside(flow, access.key, entry.thread)) {
            accesses.push(*access);
            if access.key.element.is_none() {
                let elements = self.usage[&access.key.register].elements.iter();
                accesses.extend(elements.map(|at| Access { key: Key { element: Some(*at), ..access.key }, ..*access }));
            }
        }
        accesses
    }

    fn summarise(&self, flow: &Flow, id: NodeId, builder: &mut Builder) -> Option<Summary> {
        let mut accesses = self.own(flow, id);
        let mut parts: Vec<&Summary> = flow.parts(id).iter().map(|part| &self.by_node[part.index()]).collect();
        parts.retain(|part| !part.is_empty());
        parts.dedup_by(|a, b| Rc::ptr_eq(a, b));
        let is_parallel = matches!(flow.node(id), Node::Parallel(_));
        if accesses.is_empty() && parts.len() <= 1 && !is_parallel {
            return parts.pop().cloned();
        }
        accesses.extend(parts.iter().flat_map(|part| part.iter()));
        builder.spend(accesses.len() / 2);
        if is_parallel {
            accesses.retain(|access| self.matters_outside(flow, access.key, flow.entries[id.index()].thread));
        }
        accesses.sort();
        accesses.dedup_by_key(|access| (access.key, access.class));
        let stages = accesses.chunk_by(|a, b| a.key == b.key && a.class.stage() == b.class.stage());
        Some(stages.flat_map(|stage| stage.iter().take(2)).copied().collect())
    }
}

impl Flow {
    fn common_thread(&self, mut a: Thread, mut b: Thread) -> Thread {
        while a != b && a != Thread::ROOT {
            if self.depth(a) >= self.depth(b) {
                a = self.threads[a.0 as usize].0;
            } else {
                b = self.threads[b.0 as usize].0;
            }
        }
        a
    }
}

/// An access, with the branch of a parallel node that it is in and its node in a graph.
#[derive(Clone, Copy, Debug)]
pub(super) struct Claim {
    pub access: Access,
    pub branch: usize,
    pub node: usize,
}

/// Sorts claims, and groups them by key where more than one branch has a claim and their order may matter.
pub(super) fn contests(claims: &mut [Claim]) -> impl Iterator<Item = &[Claim]> {
    claims.sort_by_key(|claim| (claim.access.key, claim.branch));
    claims.chunk_by(|a, b| a.access.key == b.access.key).filter(|contest| {
        let class = contest[0].access.class;
        contest[0].branch != contest[contest.len() - 1].branch
            && (class == Class::Update(Update::PLAIN) || contest.iter().any(|claim| claim.access.class != class))
    })
}

/// Two writes in a contest that neither order would make right.
pub(super) fn conflict(contest: &[Claim]) -> Option<[Access; 2]> {
    (0..2).find_map(|stage| {
        let writes = || contest.iter().filter(move |claim| claim.access.class.stage() == stage);
        let clash = |a: &Claim| writes().find(|b| a.branch != b.branch && a.access.class != b.access.class);
        // If any two clash, one of them clashes with the first write or with the first of another class.
        let first = writes().next()?;
        let other = writes().find(|claim| claim.access.class != first.access.class)?;
        [first, other].into_iter().find_map(|a| clash(a).map(|b| [a.access, b.access]))
    })
}
