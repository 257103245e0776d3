//! The verifier must agree with trying every input on the runtime, down to the length of a counterexample.

use std::collections::{HashMap, HashSet};

use tickchart::{Chart, Instance};
use tickchart_verify::{Coverage, Target, Text, Verdict};

use crate::generator::Generator;

/// An instance as a tick has left it.
struct Node {
    depth: usize,
    /// Whether each of the watched states is active.
    active: [bool; 2],
    successors: HashSet<usize>,
}

fn give(chart: &mut Chart, instance: Instance, inputs: i32) {
    for (name, value) in [("a", inputs & 1), ("b", inputs & 2)] {
        chart.set(instance, chart.find_var(name).unwrap(), value != 0).unwrap();
    }
    for (name, value) in [("n", inputs / 8 % 3), ("free", [0, 1, 6][inputs as usize / 24 % 3])] {
        chart.set(instance, chart.find_var(name).unwrap(), value).unwrap();
    }
    if inputs >= 72 {
        chart.set(instance, chart.find_var("s").unwrap(), inputs & 4 != 0).unwrap();
    } else if inputs & 4 != 0 {
        chart.send(instance, chart.find_signal("s").unwrap(), &[]).unwrap();
    }
}

/// `None` if there are too many states for a quick test.
fn explore(chart: &mut Chart, watched: &[String; 2]) -> Option<(Vec<Node>, Coverage)> {
    let watched = watched.each_ref().map(|name| chart.states().find(|(_, state)| state.name == *name).unwrap().0);
    let (instance, mut coverage) = (chart.create().unwrap(), Coverage::default());
    Coverage::subscribe(chart).unwrap();
    let mut snapshots = vec![chart.snapshot_instance(instance).unwrap()];
    let (mut nodes, mut numbers) =
        (vec![Node { depth: 0, active: [false; 2], successors: HashSet::new() }], HashMap::new());
    for from in 0..60 {
        if from == nodes.len() {
            return Some((nodes, coverage));
        }
        // Only in the first tick does setting a signal differ from sending it.
        for inputs in 0..if from == 0 { 144 } else { 72 } {
            chart.restore_instance(instance, &snapshots[from]).unwrap();
            give(chart, instance, inputs);
            chart.tick(instance, 1.0).unwrap();
            coverage.note(chart);
            give(chart, instance, 0);
            let to = *numbers.entry(chart.snapshot_instance(instance).unwrap()).or_insert_with_key(|snapshot| {
                let active = watched.map(|state| chart.is_active(instance, state).unwrap());
                nodes.push(Node { depth: nodes[from].depth + 1, active, successors: HashSet::new() });
                snapshots.push(snapshot.clone());
                nodes.len() - 1
            });
            nodes[from].successors.insert(to);
        }
    }
    None
}

fn length(verdict: Verdict) -> Option<usize> {
    match verdict {
        Verdict::Holds => None,
        Verdict::Fails(run) if run.is_shortest => Some(run.ticks.len()),
        other => panic!("{other:?}"),
    }
}

#[test]
fn invariants_soft_locks_and_surveys_agree_with_the_runtime() {
    let mut outcomes = HashMap::<_, usize>::new();
    for seed in 0..60 {
        let mut generator = Generator::new(seed, false);
        let (source, mut chart) = generator.chart();
        let states = [generator.state(), generator.state()];
        let Some((nodes, coverage)) = explore(&mut chart, &states) else { continue };
        let mut verifier = crate::verifier_of(&chart, |_| {}).0;

        let invariant =
            verifier.invariant(&Text::new("test", &format!("in({}) -> in({})", states[0], states[1]))).unwrap();
        let broken = nodes.iter().find(|node| node.active == [true, false]).map(|node| node.depth);
        assert_eq!(length(verifier.check(&invariant, &mut |_| {}).verdict), broken, "{states:?} in\n{source}");

        let mut hopeful: Vec<_> = nodes.iter().map(|node| node.active[0]).collect();
        while let Some(node) =
            (0..nodes.len()).find(|node| !hopeful[*node] && nodes[*node].successors.iter().any(|to| hopeful[*to]))
        {
            hopeful[node] = true;
        }
        let locked = (1..nodes.len()).find(|node| !hopeful[*node]).map(|node| nodes[node].depth);
        let goal = verifier.no_soft_lock(&[Text::new("test", &format!("in({})", states[0]))]).unwrap().unwrap();
        assert_eq!(length(verifier.check(&goal, &mut |_| {}).verdict), locked, "{states:?} in\n{source}");

        let targets = Target::all(chart.program());
        let survey = verifier.survey(&targets, &mut |_| {});
        let (reached, unreached): (Vec<Target>, Vec<Target>) =
            targets.iter().partition(|target| coverage.has(**target));
        assert_eq!((&survey.unreachable, survey.undecided.len()), (&unreached, 0), "{source}");
        assert!(reached.iter().all(|target| survey.runs.iter().any(|run| run.1.coverage.has(*target))), "{source}");

        for outcome in [("invariant", broken.is_some()), ("goal", locked.is_some()), ("survey", unreached.is_empty())] {
            *outcomes.entry(outcome).or_default() += 1;
        }
    }
    assert!(outcomes.len() == 6 && outcomes.values().all(|count| *count >= 3), "{outcomes:?}");
}
