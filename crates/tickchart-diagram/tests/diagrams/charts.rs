//! Made-up charts of any size, for the tests and the benchmark.

use std::fmt::Write;

/// SplitMix64, so that a seed gives the same chart everywhere.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    pub fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }
}

const HEAD: &str = "scchart Made {\n  input bool near, hurt\n  input float distanceToThePlayer\n  output int score\n";
const TRIGGERS: [&str; 4] = ["near", "!hurt", "near && distanceToThePlayer < 12.5 || hurt && !near", "after(2)"];

fn transition(dice: &mut Dice, target: &str) -> String {
    format!("if {} {} go to {target}\n", dice.pick(&TRIGGERS), dice.pick(&["", "", "do score += 1"]))
}

/// One region. Each state leads to the next, and to `extra` others that are at most `reach` away.
pub fn flat(dice: &mut Dice, states: usize, extra: usize, reach: usize) -> String {
    let mut text = format!("{HEAD}initial ");
    for index in 0..states {
        let _ = writeln!(text, "state S{index}");
        text += &transition(dice, &format!("S{}", (index + 1) % states));
        for _ in 0..extra {
            let target = (index + dice.below(2 * reach + 1)).saturating_sub(reach).min(states - 1);
            text += &transition(dice, &format!("S{target}"));
        }
    }
    text + "}\n"
}

/// Exactly `states` states, in regions of up to eight, with every kind of transition.
pub fn nested(dice: &mut Dice, states: usize) -> String {
    format!("{HEAD}{}}}\n", region(dice, states))
}

fn region(dice: &mut Dice, states: usize) -> String {
    let count = states.min(2 + dice.below(7));
    let (mut text, mut spare) = ("initial ".to_owned(), states - count);
    for index in 0..count {
        let inside = if index + 1 == count { spare } else { dice.below(2) * dice.below(spare / 2 + 1) };
        spare -= inside;
        let action = dice.pick(&["", "", "entry do score += 2", "during if near && hurt do score += 100"]);
        let _ = writeln!(text, "state S{index} {{ {action}");
        let second = dice.below(2) * dice.below(inside / 2 + 1);
        for share in [inside - second, second].into_iter().filter(|share| *share > 0) {
            let _ = writeln!(text, "region {{ {} }}", region(dice, share));
        }
        text += "}\n";
        let verb = dice.pick(&["go", "go", "abort"]);
        for _ in 0..dice.below(3) {
            let ending = dice.pick(&["", "", "", "", "history", "deferred"]);
            let _ = writeln!(text, "if {} {verb} to S{} {ending}", dice.pick(&TRIGGERS), dice.below(count));
        }
        text += &transition(dice, &format!("S{}", (index + 1) % count));
    }
    text
}
