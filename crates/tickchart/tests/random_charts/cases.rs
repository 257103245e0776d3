//! Runs a check on many random charts.

use fastrand::Rng;
use tickchart::Program;
use tickchart_test_support::random::{ShowOnFailure, chosen_seeds};

use crate::generate::{Draws, generate};
use crate::host::compile;
use crate::print::print;
use crate::tree::Tree;

/// A chart that the compiler accepts.
pub struct Case {
    pub seed: u64,
    pub tree: Tree,
    pub source: String,
    pub program: Program,
}

impl Case {
    /// The random numbers for what the host does.
    pub fn rng(&self) -> Rng {
        Rng::with_seed(!self.seed)
    }
}

/// Gives the number of charts that were checked. `seeds` is how many are tried by default.
pub fn for_each_chart(seeds: u64, draws: Draws, mut check: impl FnMut(&Case)) -> usize {
    let chosen = chosen_seeds(seeds);
    let seeds = chosen.end - chosen.start;
    let mut accepted = 0;
    for seed in chosen {
        let tree = generate(seed, draws);
        let source = print(&tree);
        let _shown = ShowOnFailure(format!("{source}\nThat is the chart of TICKCHART_FIRST_SEED={seed}."));
        if let Some(program) = compile(&source) {
            check(&Case { seed, tree, source, program });
            accepted += 1;
        }
    }
    println!("the compiler accepted {accepted} of {seeds} charts");
    assert!(accepted * 10 >= seeds * 9, "the compiler accepted only {accepted} of {seeds} charts");
    accepted as usize
}
