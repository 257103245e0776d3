//! `.fsm` tables, with a generator and an interpreter of their own.

use fastrand::Rng;
use tickchart::{Chart, LoadOptions};
use tickchart_test_support::chances::{Chance, Obstacle};
use tickchart_test_support::random::{Choose, ShowOnFailure, chosen_seeds};

use crate::judge::Judge;
use crate::viewer::{Run, Viewer};

const NAME: &str = "random.fsm";
const TICKS: usize = 40;
/// What must come up, and how often in a hundred charts.
const EXPECTED: [(&str, usize); 9] = [
    ("taken", 1000),
    ("inactive", 10000),
    ("just entered", 1000),
    ("guard false", 2000),
    ("(false, and another fired)", 500),
    ("outranked", 300),
    ("blocked", 200),
    ("not on top", 100),
    ("(close calls)", 150),
];
const VARIABLES: [&str; 3] = ["STATE_TIME", "X", "Y"];
/// Some differ only in their last digit.
const NUMBERS: [f64; 6] = [0.3, 0.1 + 0.2, 0.2, 1.0, 0.999_999_999_999_999_9, 1.0 / 3.0];

#[derive(Clone, Copy)]
enum Output {
    Go(usize),
    Push(usize),
    Pop,
}

struct Row {
    variable: usize,
    comparison: &'static str,
    bound: f64,
    output: Output,
}

fn random(rng: &mut Rng) -> Vec<Vec<Row>> {
    let states = rng.usize(2..=5);
    let row = |rng: &mut Rng| {
        let (target, comparison) = (rng.usize(..states), rng.pick(&["<", "<=", ">", ">=", "==", "==", "!="]));
        let output = rng.pick(&[Output::Go(target), Output::Go(target), Output::Push(target), Output::Pop]);
        Row { variable: rng.usize(..VARIABLES.len()), comparison, bound: rng.pick(&NUMBERS), output }
    };
    let mut table: Vec<Vec<Row>> = (0..states).map(|_| (0..rng.usize(1..=4)).map(|_| row(rng)).collect()).collect();
    // Without a push, a pop would be no transition.
    table[0][0].output = Output::Push(1);
    table
}

fn print(table: &[Vec<Row>]) -> String {
    let row = |(at, Row { variable, comparison, bound, output }): (usize, &Row)| {
        let output = match output {
            Output::Go(target) => format!("S{target}"),
            Output::Push(target) => format!("PUSH S{target}"),
            Output::Pop => "POP".to_owned(),
        };
        let test = format!("CONDITION_{at}_VAR = {}\nCONDITION_{at}_FUNC = {comparison}\n", VARIABLES[*variable]);
        format!("{test}CONDITION_{at}_VAL = {bound}\nOUTPUT_STATE_{at} = {output}\n")
    };
    let state = |(at, rows): (usize, &Vec<Row>)| {
        format!("[STATE_{at}]\nSTATE = S{at}\n{}", rows.iter().enumerate().map(row).collect::<String>())
    };
    table.iter().enumerate().map(state).collect()
}

#[derive(Default)]
struct Machine {
    state: Option<usize>,
    stack: Vec<usize>,
    values: [f64; VARIABLES.len()],
}

impl Machine {
    fn enter(&mut self, table: &[Vec<Row>], state: usize, chances: &mut Vec<Chance>) {
        (self.state, self.values[0]) = (Some(state), 0.0);
        chances
            .extend((0..table[state].len()).map(|at| Chance::new((format!("S{state}"), at), [Obstacle::JustEntered])));
    }

    fn tick(&mut self, table: &[Vec<Row>], depth: usize, seconds: f64) -> Vec<Chance> {
        let mut chances = Vec::new();
        let Some(state) = self.state else {
            self.enter(table, 0, &mut chances);
            return chances;
        };
        self.values[0] += seconds;
        let (mut winner, mut is_stuck) = (None, false);
        for (at, row) in table[state].iter().enumerate() {
            let (value, has) = (self.values[row.variable], |symbol| row.comparison.contains(symbol));
            let holds = has('!')
                != (value < row.bound && has('<') || value > row.bound && has('>') || value == row.bound && has('='));
            let is_full = matches!(row.output, Output::Push(_)) && self.stack.len() == depth;
            let is_blocked = is_full || matches!(row.output, Output::Pop) && self.stack.is_empty();
            let obstacle = if holds { is_blocked.then_some(Obstacle::Blocked) } else { Some(Obstacle::Guard) };
            let mut chance = Chance::new(
                (format!("S{state}"), at),
                obstacle.into_iter().chain(is_stuck.then_some(Obstacle::NotReached)),
            );
            winner = winner.or(chance.obstacles.is_empty().then_some(at));
            is_stuck |= holds && is_full && winner.is_none();
            chance.winners.extend(winner.map(|at| (format!("S{state}"), at)));
            chance.values.extend(VARIABLES.map(str::to_owned).into_iter().zip(self.values.map(Into::into)));
            chances.push(chance);
        }
        match winner.map(|at| table[state][at].output) {
            Some(Output::Go(target)) => self.enter(table, target, &mut chances),
            Some(Output::Push(target)) => {
                self.stack.push(state);
                self.enter(table, target, &mut chances);
            }
            Some(Output::Pop) => {
                let top = self.stack.pop().unwrap();
                let pushers =
                    (0..table.len()).filter(|it| table[*it].iter().any(|row| matches!(row.output, Output::Push(_))));
                for (at, pusher) in pushers.enumerate() {
                    let key = ("POP".to_owned(), at);
                    chances.push(Chance {
                        winners: vec![key.clone()],
                        ..Chance::new(key, (pusher != top).then_some(Obstacle::NotOnTop))
                    });
                }
                self.enter(table, top, &mut chances);
            }
            None => {}
        }
        chances
    }
}

#[test]
fn each_verdict_is_the_interpreters() {
    let mut judge = Judge::default();
    judge.knows_all_values = true;
    let charts = chosen_seeds(24).map(|seed| {
        let (mut rng, mut options) = (Rng::with_seed(seed), LoadOptions::default());
        let table = random(&mut rng);
        options.stack_depth = rng.pick(&[2, 16, 16]);
        let source = print(&table);
        let _shown = ShowOnFailure(format!("{source}That is the table of TICKCHART_FIRST_SEED={seed}."));
        let (mut chart, mut viewer) =
            (Chart::load_memory(NAME, &source, &options).unwrap(), Viewer::new(NAME, &source, &options));
        let (instance, mut machine) = (chart.create().unwrap(), Machine::default());
        let run = Run::new(&mut chart, instance);
        let tick = |_| {
            let (variable, value) = (rng.usize(1..VARIABLES.len()), rng.pick(&NUMBERS));
            machine.values[variable] = value;
            chart.find_var(VARIABLES[variable]).into_iter().for_each(|var| chart.set(instance, var, value).unwrap());
            chart.tick(instance, 0.1).unwrap();
            machine.tick(&table, options.stack_depth as usize, 0.1)
        };
        let expected: Vec<_> = (0..TICKS).map(tick).collect();
        let frames = viewer.frames(run, &mut chart);
        assert_eq!(frames.len(), expected.len());
        frames.iter().zip(&expected).for_each(|(frame, chances)| judge.tick(&viewer.keys, frame, chances));
    });
    let charts = charts.count();
    judge.expect(".fsm", charts, &EXPECTED);
}
