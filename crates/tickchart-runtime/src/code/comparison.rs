//! Finds the changed elements of a large output in one step. Code for each element would take far more room than
//! the element does.

use std::ops::Range;

use tickchart_program::{RegisterId, Type, ValueType};

use crate::EventKind;
use crate::host::Context;
use crate::memory::{Field, Memory, Offset, float_from};
use crate::plan::{Kind, Location, Plan};

/// The elements whose words are compared at once.
const RANGE_LENGTH: u32 = 256;

/// An output and its copy from before the step.
#[derive(Clone, Debug)]
pub(crate) struct Comparison {
    pub variable: u32,
    pub ty: ValueType,
    /// For each component, the register and its copy.
    pub pairs: Vec<[Location; 2]>,
}

impl Comparison {
    pub fn new(plan: &Plan<'_>, variable: u32, copies: &[RegisterId]) -> Self {
        let declared = &plan.program.outline.variables[variable as usize];
        let pairs = declared.registers.iter().zip(copies);
        let pairs = pairs.map(|(now, copy)| [now, copy].map(|register| plan.locations[register.index()]));
        Self { variable, ty: declared.ty, pairs: pairs.collect() }
    }

    pub fn remember(&self, memory: &mut impl Memory) {
        for range in self.ranges() {
            if self.has_same_words(&range, memory) {
                continue;
            }
            for [now, copy] in &self.pairs {
                for element in range.clone() {
                    match now.kind {
                        Kind::Text => memory.copy_text(copy.element(element), now.element(element).handle()),
                        _ => memory.store(copy.element(element), memory.load(now.element(element))),
                    }
                }
            }
        }
    }

    pub fn report(&self, slot: usize, memory: &impl Memory, context: &mut Context<'_>) {
        for element in self.ranges().filter(|range| !self.has_same_words(range, memory)).flatten() {
            if self.pairs.iter().any(|pair| differs(pair, element, memory, &context.program.strings)) {
                let mut field = Field { ty: self.ty, cells: [Offset::default(); 3], is_text: false };
                for (cell, [now, _]) in field.cells.iter_mut().zip(&self.pairs) {
                    (*cell, field.is_text) = (now.element(element), now.kind == Kind::Text);
                }
                context.report(slot, EventKind::Changed { variable: self.variable, element }, &[field], memory);
            }
        }
    }

    fn ranges(&self) -> impl Iterator<Item = Range<u32>> + use<> {
        let cells = self.pairs[0][0].cells;
        (0..cells).step_by(RANGE_LENGTH as usize).map(move |first| first..cells.min(first + RANGE_LENGTH))
    }

    /// False if it cannot tell, because the elements are in columns.
    fn has_same_words(&self, range: &Range<u32>, memory: &impl Memory) -> bool {
        let words = |location: &Location| {
            &memory.words_from(location.element(range.start))[..range.len() * location.stride as usize]
        };
        self.pairs.iter().all(|[now, copy]| now.needs_row && words(now) == words(copy))
    }
}

fn differs(pair: &[Location; 2], element: u32, memory: &impl Memory, literals: &[String]) -> bool {
    let [now, before] = pair.each_ref().map(|location| location.element(element));
    match (pair[0].kind, pair[0].ty) {
        (Kind::Text, _) => !memory.is_same_text(now.handle(), before.handle(), literals),
        (_, Type::Float) => {
            let [now, before] = [now, before].map(|at| float_from(memory.load(at), at.is_wide()));
            now != before && !(now.is_nan() && before.is_nan())
        }
        _ => memory.load(now) != memory.load(before),
    }
}
