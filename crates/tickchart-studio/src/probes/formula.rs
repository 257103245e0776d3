//! How the parts of a guard are joined.

use tickchart::program::{BinaryOp, ProbeId};

#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    All(Box<[Formula; 2]>),
    Any(Box<[Formula; 2]>),
    Not(Box<Formula>),
    /// An operand of the `and`s and `or`s.
    Part(ProbeId),
    /// Something without a probe, with its value if that is constant.
    Other(Option<bool>),
}

impl Formula {
    /// What the code asks beside a guard, such as that a join's regions have ended, is left out.
    pub fn join(op: BinaryOp, left: Self, right: Self) -> Self {
        match (op, left, right) {
            (_, Self::Other(left), Self::Other(right)) => {
                Self::Other([left, right].into_iter().flatten().find(|value| *value == (op == BinaryOp::Or)))
            }
            (BinaryOp::And, Self::Other(None), only) | (BinaryOp::And, only, Self::Other(None)) => only,
            (BinaryOp::And, left, right) => Self::All(Box::new([left, right])),
            (_, left, right) => Self::Any(Box::new([left, right])),
        }
    }

    pub fn probes(&self) -> Vec<ProbeId> {
        match self {
            Self::All(operands) | Self::Any(operands) => operands.iter().flat_map(Self::probes).collect(),
            Self::Not(operand) => operand.probes(),
            Self::Part(probe) => vec![*probe],
            Self::Other(_) => Vec::new(),
        }
    }

    /// `None` if it depends on a part that has no value.
    pub fn holds(&self, value_of: &impl Fn(ProbeId) -> Option<bool>) -> Option<bool> {
        match self {
            Self::All(operands) | Self::Any(operands) => {
                let (decisive, values) =
                    (matches!(self, Self::Any(_)), operands.each_ref().map(|it| it.holds(value_of)));
                if values.contains(&Some(decisive)) { Some(decisive) } else { values[0].and(values[1]) }
            }
            Self::Not(operand) => operand.holds(value_of).map(|holds| !holds),
            Self::Part(probe) => value_of(*probe),
            Self::Other(value) => *value,
        }
    }

    /// The parts that give it its value.
    pub fn causes(&self, value_of: &impl Fn(ProbeId) -> Option<bool>) -> Vec<ProbeId> {
        match self {
            Self::All(operands) | Self::Any(operands) => {
                let whole = self.holds(value_of);
                operands.iter().filter(|it| it.holds(value_of) == whole).flat_map(|it| it.causes(value_of)).collect()
            }
            Self::Not(operand) => operand.causes(value_of),
            _ => self.probes(),
        }
    }
}
