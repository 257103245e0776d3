//! A random script and its text. Each behavior has one variable, `n`.

use fastrand::Rng;
use tickchart_test_support::random::Choose;

pub const INPUTS: [&str; 3] = ["a", "b", "c"];

#[derive(Clone, Copy)]
pub enum Condition {
    Input(usize),
    /// Two inputs hold.
    Both(usize, usize),
    IsEven,
}

pub enum Repeat {
    Forever,
    Times(usize),
    While(Condition),
}

pub enum Statement {
    /// Adds 1 to `n`.
    Count,
    If(Condition, Vec<Statement>, Vec<Statement>),
    Loop(Repeat, Vec<Statement>),
    /// For that many seconds, or else `n % 3`.
    Idle(Option<usize>),
    /// With a number of its own, and `n`.
    Log(usize),
    /// `actK n`.
    Action(usize),
    Stack(usize),
    Switch(usize),
    Return,
}

/// Behavior `k` is called `Bk`.
pub struct Behavior {
    pub transition: Vec<Statement>,
    pub sequence: Option<Vec<Statement>>,
}

struct Generator<'a> {
    rng: &'a mut Rng,
    behaviors: usize,
}

impl Generator<'_> {
    fn condition(&mut self) -> Condition {
        if self.rng.percent(30) { Condition::IsEven } else { Condition::Input(self.rng.usize(..INPUTS.len())) }
    }

    fn change(&mut self) -> Statement {
        match self.rng.usize(..10) {
            0..6 => Statement::Stack(self.rng.usize(..self.behaviors)),
            6..9 => Statement::Switch(self.rng.usize(..self.behaviors)),
            _ => Statement::Return,
        }
    }

    fn block(&mut self, depth: usize) -> Vec<Statement> {
        (0..self.rng.usize(1..=3)).map(|_| self.statement(depth)).collect()
    }

    fn statement(&mut self, depth: usize) -> Statement {
        match self.rng.usize(..if depth == 0 { 11 } else { 20 }) {
            0..3 => Statement::Count,
            3..6 => Statement::Log(self.rng.usize(..1000)),
            6..8 => Statement::Action(self.rng.usize(..3)),
            8..10 => Statement::Idle(self.rng.percent(70).then(|| self.rng.usize(..3))),
            10 => self.change(),
            11..15 => {
                let otherwise = if self.rng.percent(50) { self.block(depth - 1) } else { Vec::new() };
                Statement::If(self.condition(), self.block(depth - 1), otherwise)
            }
            15 => Statement::Loop(Repeat::Forever, self.block(depth - 1)),
            16..18 => Statement::Loop(Repeat::Times(self.rng.usize(..4)), self.block(depth - 1)),
            _ => Statement::Loop(Repeat::While(self.condition()), self.block(depth - 1)),
        }
    }

    fn reaction(&mut self) -> Statement {
        let then = [Statement::Count, Statement::Action(9), self.change(), Statement::Log(self.rng.usize(..1000))];
        let (then, first) =
            (then.into_iter().filter(|_| self.rng.percent(70)).collect(), self.rng.usize(..INPUTS.len()));
        Statement::If(Condition::Both(first, (first + 1) % INPUTS.len()), then, Vec::new())
    }
}

pub fn random(rng: &mut Rng) -> Vec<Behavior> {
    let behaviors = rng.usize(1..=4);
    let mut generator = Generator { rng, behaviors };
    let behavior = |index| {
        let transition = (0..generator.rng.usize(..3)).map(|_| generator.reaction()).collect();
        let sequence = match generator.rng.usize(..10) {
            0 => None,
            1..8 if index == 0 => Some(vec![Statement::Loop(Repeat::Forever, generator.block(3))]),
            _ => Some(generator.block(3)),
        };
        Behavior { transition, sequence }
    };
    (0..behaviors).map(behavior).collect()
}

fn print_condition(condition: Condition) -> String {
    match condition {
        Condition::Input(input) => INPUTS[input].to_owned(),
        Condition::Both(first, second) => format!("{} and {}", INPUTS[first], INPUTS[second]),
        Condition::IsEven => "n / 2 * 2 = n".to_owned(),
    }
}

fn print_block(block: &[Statement], indent: &str) -> String {
    let inner = |block| format!("begin\n{}{indent}end", print_block(block, &format!("{indent}  ")));
    let line = |statement| match statement {
        &Statement::Count => "set n to n + 1".to_owned(),
        Statement::If(test, then, otherwise) => {
            format!("if {} then {} else {}", print_condition(*test), inner(then), inner(otherwise))
        }
        Statement::Loop(Repeat::Forever, body) => format!("do forever {}", inner(body)),
        Statement::Loop(Repeat::Times(count), body) => format!("do {count} times {}", inner(body)),
        Statement::Loop(Repeat::While(test), body) => format!("while {} do {}", print_condition(*test), inner(body)),
        Statement::Idle(Some(seconds)) => format!("idle {seconds}"),
        Statement::Idle(None) => "idle n % 3".to_owned(),
        Statement::Log(mark) => format!("log {mark}, n"),
        Statement::Action(action) => format!("act{action} n"),
        Statement::Stack(behavior) => format!("stack \"B{behavior}\""),
        Statement::Switch(behavior) => format!("switch \"B{behavior}\""),
        Statement::Return => "return".to_owned(),
    };
    block.iter().map(|statement| format!("{indent}{}\n", line(statement))).collect()
}

pub fn print(script: &[Behavior]) -> String {
    let mut text = format!("input bool {}\n", INPUTS.join(", "));
    for (index, Behavior { transition, sequence }) in script.iter().enumerate() {
        text += &format!("behavior B{index} begin\nvariable integer n = {index}\n");
        text += &format!("transition\n{}", print_block(transition, "  "));
        text.extend(sequence.iter().map(|sequence| format!("sequence\n{}", print_block(sequence, "  "))));
        text += "end\n";
    }
    text
}
