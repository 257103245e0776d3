//! Small edits at random, and how far they move a picture, for the tests and the benchmark.
//!
//! They change only the outline, which is all that a picture shows, and so apply to charts of every format.

use fastrand::Rng;
use tickchart::program::{Outline, State, Transition};
use tickchart::{Program, StateId};
use tickchart_diagram::{Diagram, Point, Rect};

const TRIGGERS: [&str; 4] = ["hit", "after(2)", "health < 25 && !isHidden", "distance(position, goal) < reach || seen"];

/// Applies one edit, unless the chart has no states to edit. Every state keeps its id.
pub fn edit(program: &mut Program, rng: &mut Rng) {
    (0..100).find_map(|_| try_edit(&mut program.outline, rng));
}

fn try_edit(outline: &mut Outline, rng: &mut Rng) -> Option<()> {
    let (source, trigger) = (StateId::new(rng.usize(..outline.states.len())), rng.choice(TRIGGERS)?.to_owned());
    let state = outline.states[source.index()].clone();
    let region = &mut outline.regions[state.parent.filter(|_| !state.is_hidden)?.index()];
    let own = (0..outline.transitions.len()).filter(|it| outline.transitions[*it].source == source);
    let own = rng.choice(own.filter(|it| !outline.transitions[*it].is_implied).collect::<Vec<_>>());
    let (name, location) = (format!("State{}", rng.u32(..) >> rng.u32(..20)), state.location);
    let leads_to = |target| Transition { source, target, trigger: trigger.clone(), location, ..Transition::default() };
    match rng.usize(..5) {
        0 => {
            let id = StateId::new(outline.states.len());
            region.states.push(id);
            let (key, number) = (format!("{}+{}", state.key, id.0), region.states.len() as i32);
            let State { parent, enter, exit, .. } = state;
            outline.states.push(State { name, key, parent, number, enter, exit, location, ..State::default() });
            outline.transitions.extend((rng.bool() && !region.is_tree).then(|| leads_to(id)));
        }
        1 if !region.is_tree => outline.transitions.push(leads_to(*rng.choice(&region.states)?)),
        // An implied transition is not drawn, and the code that names this one stays valid.
        2 => outline.transitions[own?].is_implied = true,
        3 => outline.transitions[own?].trigger = trigger,
        4 => {
            let renamed = &mut outline.states[source.index()];
            (renamed.key, renamed.former_names) = (format!("{}~{name}", state.key), vec![state.name]);
            renamed.name = name;
        }
        _ => return None,
    }
    Some(())
}

/// Sums over many edits.
#[derive(Clone, Copy, Debug, Default)]
pub struct Movement {
    edits: f64,
    pixels: f64,
    pairs: f64,
    flipped: f64,
}

impl Movement {
    pub fn add(&mut self, before: &Diagram, after: &Diagram) {
        let kept = before.states.iter().skip(1).filter_map(|old| Some([old.bounds, after.state(old.id)?.bounds]));
        let kept: Vec<[Rect; 2]> = kept.collect();
        if kept.is_empty() {
            return;
        }
        let (steps, count) = (kept.iter().map(|[old, new]| new.centre() - old.centre()), kept.len() as f64);
        let sum = steps.clone().fold(Point::default(), |sum, step| sum + step);
        self.pixels += steps.map(|step| (step.x - sum.x / count).hypot(step.y - sum.y / count)).sum::<f64>() / count;
        self.edits += 1.0;
        for (index, [a, new_a]) in kept.iter().enumerate() {
            for [b, new_b] in kept[..index].iter().filter(|[b, _]| !a.overlaps(*b)) {
                let sides = |a: &Rect, b: &Rect| [a.right() <= b.x, a.bottom() <= b.y];
                let is_flipped = |old: [bool; 2], new: [bool; 2]| old[0] && new[0] || old[1] && new[1];
                self.pairs += 1.0;
                self.flipped += f64::from(
                    is_flipped(sides(a, b), sides(new_b, new_a)) || is_flipped(sides(b, a), sides(new_a, new_b)),
                );
            }
        }
    }

    /// How far a state's centre moves on average, apart from a shift of them all.
    pub fn mean_pixels(&self) -> f64 {
        self.pixels / self.edits
    }

    /// Of the pairs of states, the percentage in which one went from left of the other to right, or above to below.
    pub fn flipped_percent(&self) -> f64 {
        100.0 * self.flipped / self.pairs
    }
}
