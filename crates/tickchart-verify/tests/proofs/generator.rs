//! Small random charts with finitely many states, and conditions on them.

use fastrand::Rng;
use tickchart::{Chart, LoadOptions};

pub struct Generator {
    pub rng: Rng,
    states: Vec<String>,
    regions: usize,
    is_timed: bool,
}

impl Generator {
    pub fn new(seed: u64, is_timed: bool) -> Self {
        Self { rng: Rng::with_seed(seed), states: Vec::new(), regions: 0, is_timed }
    }

    fn one_of(&mut self, options: &[&str]) -> String {
        options[self.rng.usize(..options.len())].to_owned()
    }

    /// Its inputs are `a`, `b`, the signal `s`, `n` from 0 to 2, and `free`, which is only compared with 1 and 5.
    pub fn chart(&mut self) -> (String, Chart) {
        loop {
            (self.states, self.regions) = (Vec::new(), 1 + self.rng.usize(..3));
            let mut text = "scchart Random {\n  input bool a, b\n  input signal s\n  input int free\n".to_owned();
            text += "  @AssumeRange 0, 2 input int n\n";
            for region in 0..self.regions {
                text += &format!("  output int x{region}\n  output bool y{region}\n  output signal o{region}\n");
            }
            for region in 0..self.regions {
                text += &format!("  region {{\n{}  }}\n", self.region(region, 0));
            }
            text += "}\n";
            // Immediate transitions can make a cycle, which the compiler refuses.
            if let Ok(chart) = Chart::load_memory("random.sctx", &text, &LoadOptions::default()) {
                return (text, chart);
            }
        }
    }

    /// A region writes its own variables, and reads those of the regions before it too.
    fn region(&mut self, region: usize, depth: usize) -> String {
        let (first, count, mut text) = (self.states.len(), 2 + self.rng.usize(..2), String::new());
        self.states.extend((first..first + count).map(|index| format!("S{index}")));
        for index in first..first + count {
            let body = match self.rng.usize(..7) {
                0 if depth == 0 => self.region(region, 1),
                1 => format!("entry do {}\n", self.effect(region)),
                2 => format!("during if {} do {}\n", self.guard(region), self.effect(region)),
                3 => format!("exit do {}\n", self.effect(region)),
                _ => String::new(),
            };
            text += &format!("    {}state S{index} {{ {body} }}\n", if index == first { "initial " } else { "" });
            for _ in 0..[0, 1, 1, 1, 2, 2, 2, 2][self.rng.usize(..8)] {
                let effect =
                    if self.rng.usize(..2) == 0 { format!("do {} ", self.effect(region)) } else { String::new() };
                let (delay, guard) = (self.one_of(&["", "", "", "", "", "", "immediate "]), self.guard(region));
                let (kind, target) = (self.one_of(&["go", "go", "abort"]), first + self.rng.usize(..count));
                let history = if self.rng.usize(..8) == 0 && delay.is_empty() { " history" } else { "" };
                text += &format!("    {delay}if {guard} {effect}{kind} to S{target}{history}\n");
            }
        }
        text
    }

    fn effect(&mut self, region: usize) -> String {
        let effects =
            ["x# = (x# + 1) % 3", "x# = n", "x# = (x# + n) % 4", "x# = 0", "y# = !y#", "y# = a", "y# = true", "o#"];
        self.one_of(&effects).replace('#', &region.to_string())
    }

    fn test(&mut self, region: usize) -> String {
        let (other, number) = (self.rng.usize(..region + 1), self.rng.usize(..3));
        match self.rng.usize(..12) {
            0..=2 if self.is_timed => format!("after({})", number + 1),
            0..=4 => self.one_of(&["a", "b", "!a", "s", "!s", "free > 5", "free == 1", "n == 2", "true"]),
            5 | 6 => format!("x{other} {} {number}", self.one_of(&["==", "!=", "<", ">="])),
            7 => format!("x{other} == n"),
            8 if other < region => format!("o{other}"),
            8 | 9 => format!("{}y{other}", self.one_of(&["", "!"])),
            _ => self.one_of(&["a", "b", "true"]),
        }
    }

    fn guard(&mut self, region: usize) -> String {
        match self.rng.usize(..5) {
            0 => format!("{} && {}", self.test(region), self.test(region)),
            1 => format!("{} || {}", self.test(region), self.test(region)),
            _ => self.test(region),
        }
    }

    pub fn state(&mut self) -> String {
        let index = self.rng.usize(..self.states.len());
        self.states[index].clone()
    }

    /// On the last chart.
    pub fn condition(&mut self) -> String {
        let region = self.rng.usize(..self.regions);
        match self.rng.usize(..10) {
            0..=3 => format!("in({})", self.state()),
            4 => format!("(in({}) && x{region} < 2)", self.state()),
            5 => format!("(x{region} == {})", self.rng.usize(..4)),
            6 => format!("y{region}"),
            7 => format!("o{region}"),
            _ => self.one_of(&["a", "s", "(b && n != 1)"]),
        }
    }
}
