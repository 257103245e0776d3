//! Seeded random choices.

use tickchart::program::arithmetic::{random_bits, random_step};
use tickchart::{Value, ValueType};

/// Numbers that the chart says nothing about are from 0 to this.
const USUAL_GREATEST: usize = 100;

#[derive(Clone)]
pub struct Dice(u64);

impl Dice {
    pub const fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = random_step(self.0);
        (random_bits(self.0) % bound.max(1) as u64) as usize
    }

    pub fn number(&mut self) -> f64 {
        self.below(USUAL_GREATEST + 1) as f64
    }

    /// Any value of a type. An enum's is its first.
    pub fn value(&mut self, ty: ValueType) -> Value<'static> {
        match ty {
            ValueType::Bool => Value::Bool(self.below(2) == 1),
            ValueType::Int => Value::Int(self.number() as i32),
            ValueType::Float => Value::Float(self.number()),
            ValueType::String => Value::String(""),
            ValueType::Entity => Value::Entity(self.number() as u64),
            ValueType::Vec2 => Value::Vec2([(); 2].map(|()| self.number())),
            ValueType::Vec3 => Value::Vec3([(); 3].map(|()| self.number())),
            ValueType::Enum(_) => Value::Int(0),
        }
    }

    /// About one in `odds` of the positions below `count`, ascending.
    pub fn some(&mut self, count: usize, odds: usize) -> Vec<usize> {
        let first = self.below(odds);
        let positions = std::iter::successors(Some(first), |last| Some(last + 1 + self.below(2 * odds - 1)));
        positions.take_while(|position| *position < count).collect()
    }
}
