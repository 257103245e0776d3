//! The verifier and SPIN must agree on random charts and formulas.
//!
//! SPIN has no `X`. It moves inwards to the conditions, and SPIN's model remembers those of the last ticks.

use tickchart_verify::{Text, Verdict};

use crate::generator::Generator;
use crate::promela::{self, Translation};

const CHARTS: u64 = 24;
const FORMULAS: usize = 12;
const CONDITIONS: usize = 3;
const MOST_AHEAD: usize = 2;

/// A formula for the verifier and the same for SPIN.
fn formula(generator: &mut Generator, conditions: &[String], depth: usize, ahead: usize) -> (String, String) {
    if depth == 0 {
        let (index, not) = (generator.rng.usize(..CONDITIONS), ["", "!"][generator.rng.usize(..2)]);
        return (format!("({not}{})", conditions[index]), format!("({not}c{index}_{ahead})"));
    }
    let (shape, other_depth) = (generator.rng.usize(..13), generator.rng.usize(..depth));
    // SPIN takes minutes to translate a deep formula under `<->`.
    let shape = if shape == 10 && depth > 1 { 4 } else { shape };
    let is_next = shape >= 11 && ahead < MOST_AHEAD;
    let (left, spin_left) = formula(generator, conditions, depth - 1, ahead + usize::from(is_next));
    let unary = [("G", "[]"), ("G", "[]"), ("F", "<>"), ("!", "!")];
    let binary = [("U", "U"), ("R", "V"), ("&&", "&&"), ("||", "||"), ("->", "->"), ("->", "->"), ("<->", "<->")];
    if is_next {
        (format!("(X {left})"), spin_left)
    } else if let Some((ours, theirs)) = unary.get(shape % 11) {
        (format!("({ours} {left})"), format!("({theirs} {spin_left})"))
    } else {
        let ((ours, theirs), (right, spin_right)) =
            (binary[shape - unary.len()], formula(generator, conditions, other_depth, ahead));
        (format!("({right} {ours} {left})"), format!("({spin_right} {theirs} {spin_left})"))
    }
}

/// For each formula, whether it holds and whether its counterexample is a loop.
fn compare(seed: u64) -> Vec<(bool, bool)> {
    let mut generator = Generator::new(seed, true);
    let (source, chart) = generator.chart();
    let conditions: Vec<_> = (0..CONDITIONS).map(|_| generator.condition()).collect();
    let mut translation = Translation::new(chart.program(), 1.0);
    let (mut model, mut observe) =
        ("byte ticks;\n".to_owned(), format!("ticks = (ticks > {MOST_AHEAD} -> ticks : ticks + 1);\n"));
    for (index, condition) in conditions.iter().enumerate() {
        for ahead in 0..=MOST_AHEAD {
            let next =
                if ahead == MOST_AHEAD { translation.condition(condition) } else { format!("c{index}_{}", ahead + 1) };
            model += &format!("bool c{index}_{ahead};\n");
            observe += &format!("c{index}_{ahead} = {next};\n");
        }
    }
    model += &translation.process(&[("n", 0, 2)], &observe);

    let (mut claims, folder) = (Vec::new(), tempfile::tempdir().unwrap());
    for index in 0..FORMULAS {
        let (mut ours, mut theirs) = formula(&mut generator, &conditions, 2 + index % 2, 0);
        if index % 4 == 0 {
            (ours, theirs) = (format!("G {ours}"), format!("([] {theirs})"));
        }
        let fair = (index % 4 == 2).then(|| formula(&mut generator, &conditions, 0, 0));
        fair.iter().for_each(|fair| theirs = format!("(([] <> {}) -> {theirs})", fair.1));
        let claim = promela::run(folder.path(), "spin", &["-f", &format!("!{theirs}")]);
        // The claim begins once the conditions of the first tick are the oldest that are remembered.
        let wait = format!("do :: ticks < {MOST_AHEAD} :: ticks == {MOST_AHEAD} -> break od;");
        model += &format!("never f{index} {{\n{wait}{}", claim.split_once('{').unwrap().1);
        claims.push((ours, fair.map(|fair| fair.0)));
    }
    promela::build(folder.path(), &model, &["-O0"]);

    let judge = |(index, (formula, fair)): (usize, &(String, Option<String>))| {
        let mut verifier = crate::verifier_of(&chart, |options| options.delta_time = 1.0).0;
        fair.iter().for_each(|fair| verifier.fair(&Text::new("fair", fair)).unwrap());
        let property = verifier.ltl(&Text::new("formula", formula)).unwrap();
        let verdict = verifier.check(&property, &mut |_| {}).verdict;
        let (holds, _) = promela::search(folder.path(), &["-a", "-w18", "-N", &format!("f{index}")]);
        match verdict {
            Verdict::Holds if holds => (true, false),
            Verdict::Fails(run) if !holds => (false, run.loop_start.is_some()),
            _ => panic!("seed {seed}: SPIN says {holds} of {formula}, fair {fair:?}, but: {verdict:?}\n{source}"),
        }
    };
    claims.iter().enumerate().map(judge).collect()
}

#[test]
#[ignore = "needs spin"]
fn every_verdict_is_that_of_spin() {
    let verdicts: Vec<_> = std::thread::scope(|scope| {
        let halves =
            [0, 1].map(|half| scope.spawn(move || (half..CHARTS).step_by(2).flat_map(compare).collect::<Vec<_>>()));
        halves.into_iter().flat_map(|half| half.join().unwrap()).collect()
    });
    let count = |kind| verdicts.iter().filter(|verdict| **verdict == kind).count();
    let (holding, finite, loops) = (count((true, false)), count((false, false)), count((false, true)));
    println!("{} pairs: {holding} hold, {finite} fail on a finite run and {loops} on a loop", verdicts.len());
    assert!(verdicts.len() >= 200 && holding * 4 >= verdicts.len() && finite.min(loops) * 8 >= verdicts.len());
}
