//! The states that a search has found, each as a few bytes.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tickchart_program::{Constant, RegisterId, Role, Type};

use crate::machine::usage::Kept;
use crate::machine::{Held, number};
use crate::model::Model;
use crate::model::slice::{Cause, Detail};
use crate::range::{Range, Scale};

/// Values below this are their own codes.
const PLAIN: u32 = 64;

/// Ranges that a cell may hold as they come. Later ones are widened.
const EXACT_RANGES: usize = 64;

pub const BYTES_PER_VALUE: usize = 160;

#[derive(PartialEq, Eq, Hash)]
enum Entry {
    Known(u64),
    Within(Range, Cause),
}

/// Numbers the values of one cell, and keeps their number finite.
pub struct Dictionary {
    pub register: RegisterId,
    scale: Scale,
    values: Vec<Held>,
    codes: FxHashMap<Entry, u32>,
    ranges: usize,
    budget: (usize, Cause),
    /// The keys at which wide ranges end.
    thresholds: Vec<i64>,
    is_computed_with: bool,
    /// For a clock: its last value, and the range of all later ones.
    pub cap: Option<(f64, Range, Cause)>,
}

impl Dictionary {
    /// `constants` are those of the code.
    pub fn new(model: &Model, detail: &Detail, kept: &Kept, constants: &[Constant]) -> Self {
        let register = &model.registers[kept.register.index()];
        let scale = model.scale(register.ty);
        let mut thresholds = kept.bounds.clone();
        if kept.is_computed_with {
            let points = constants.iter().filter(|value| value.ty() == register.ty).map(|value| scale.point(*value));
            thresholds.extend(points.filter(|point| point.is_point()).map(|point| point.low));
            let usual = if register.ty == Type::Float { scale.finite() } else { scale.inputs() };
            thresholds.extend([0, usual.low, usual.high]);
            thresholds.sort_unstable();
            thresholds.dedup();
        }
        let cap = (register.role == Role::Clock && matches!(register.ty, Type::Int | Type::Float)).then(|| {
            let bound = kept.bounds.iter().filter_map(|key| number(scale.value(*key))).fold(0.0, f64::max);
            let (cap, cause) = detail.cap(kept.register, bound);
            let last = if register.ty == Type::Int { cap as i64 } else { scale.key(Constant::Float(cap)) };
            (cap, scale.span(last.saturating_add(1).min(scale.all().high), scale.all().high), cause)
        });
        Self {
            register: kept.register,
            scale,
            values: Vec::new(),
            codes: FxHashMap::default(),
            ranges: 0,
            budget: detail.budget(model, kept.register),
            thresholds,
            is_computed_with: kept.is_computed_with,
            cap,
        }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    #[inline]
    pub fn value(&self, code: u32) -> Held {
        match code.checked_sub(PLAIN) {
            Some(index) => self.values[index as usize],
            None => Held::Known(self.scale.value(code.into())),
        }
    }

    /// A value gets the same code whenever it is asked for.
    #[inline]
    pub fn code(&mut self, held: Held) -> u32 {
        match held {
            Held::Known(Constant::Bool(value)) => value.into(),
            Held::Known(Constant::Int(value)) if (value as u32) < PLAIN && self.cap.is_none() => value as u32,
            _ => self.look_up(held),
        }
    }

    fn look_up(&mut self, held: Held) -> u32 {
        let range = match held {
            Held::Known(value) => self.scale.point(value),
            Held::Within(range, _) => range,
        };
        let held = match (held, self.cap) {
            (_, Some((_, late, cause))) if range.low >= late.low && !range.has_nan => Held::Within(late, cause),
            (Held::Within(range, cause), _) if !self.is_computed_with => {
                Held::Within(range.widened(&self.thresholds), cause)
            }
            _ => held,
        };
        let entry = match held {
            Held::Known(Constant::Float(value)) => {
                Entry::Known(if value.is_nan() { u64::MAX } else { value.to_bits() })
            }
            Held::Known(_) => Entry::Known(range.low as u64),
            Held::Within(range, cause) => Entry::Within(range, cause),
        };
        if entry == Entry::Known(0) {
            return 0;
        }
        if let Some(code) = self.codes.get(&entry) {
            return *code;
        }
        let coarser = match held {
            Held::Known(_) if self.values.len() - self.ranges >= self.budget.0 && !range.has_nan => {
                Some((range.widened(&self.thresholds), self.budget.1))
            }
            Held::Within(range, cause) if self.ranges >= EXACT_RANGES => {
                let is_late = self.cap.is_some_and(|(_, late, _)| late == range);
                Some((range.widened(&self.thresholds), cause)).filter(|(wide, _)| *wide != range && !is_late)
            }
            _ => None,
        };
        match coarser {
            Some((range, cause)) if range.single().is_none() => self.look_up(Held::Within(range, cause)),
            _ => {
                self.ranges += usize::from(matches!(held, Held::Within(..)));
                self.values.push(held);
                *self.codes.entry(entry).or_insert(PLAIN + self.values.len() as u32 - 1)
            }
        }
    }
}

/// States are numbered in the order in which they were found.
#[derive(Default)]
pub struct States {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    table: HashTable<u32>,
    packed: Vec<u8>,
}

fn state<'a>(bytes: &'a [u8], ends: &[usize], id: u32) -> &'a [u8] {
    &bytes[(id as usize).checked_sub(1).map_or(0, |before| ends[before])..ends[id as usize]]
}

impl States {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// With room for the table to grow.
    pub fn bytes(&self) -> usize {
        self.bytes.len() + self.len() * size_of::<usize>() + self.table.capacity() * 18
    }

    pub fn insert(&mut self, codes: &[u32]) -> u32 {
        self.packed.clear();
        for mut code in codes.iter().copied() {
            while code >= 0x80 {
                self.packed.push(code as u8 | 0x80);
                code >>= 7;
            }
            self.packed.push(code as u8);
        }
        let Self { bytes, ends, table, packed } = self;
        let hash = FxBuildHasher.hash_one(&packed[..]);
        table.find(hash, |id| state(bytes, ends, *id) == packed).copied().unwrap_or_else(|| {
            bytes.extend_from_slice(packed);
            ends.push(bytes.len());
            let id = ends.len() as u32 - 1;
            table.insert_unique(hash, id, |id| FxBuildHasher.hash_one(state(bytes, ends, *id)));
            id
        })
    }

    pub fn codes(&self, id: u32) -> impl Iterator<Item = u32> {
        let code = |bytes: &[u8]| bytes.iter().rfold(0, |code, byte| code << 7 | u32::from(byte & 0x7f));
        state(&self.bytes, &self.ends, id).split_inclusive(|byte| *byte < 0x80).map(code)
    }
}
