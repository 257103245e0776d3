//! Where on the stack each behavior can be.

use super::steps::Behavior;

#[derive(Clone, Copy, Debug, Default)]
pub struct Standing {
    /// Whether another behavior can be on top of it.
    pub is_covered: bool,
    /// Whether it can be on top of another.
    pub covers: bool,
    /// Whether it can begin again while it is covered.
    pub recurses: bool,
}

/// Visits what `root` leads to and has no label yet. Labels it with `root`, and adds it to `finished` as the search
/// leaves it.
fn search(edges: &[Vec<usize>], root: usize, labels: &mut [Option<usize>], finished: &mut Vec<usize>) {
    let mut path = Vec::new();
    let mut entering = Some(root);
    loop {
        if let Some(node) = entering.filter(|node| labels[*node].is_none()) {
            labels[node] = Some(root);
            path.push((node, edges[node].iter().copied()));
        }
        let Some((node, onward)) = path.last_mut() else { return };
        entering = onward.next();
        if entering.is_none() {
            finished.push(*node);
            path.pop();
        }
    }
}

pub fn standings(behaviors: &[Behavior]) -> Vec<Standing> {
    let count = behaviors.len();
    let (mut forward, mut backward, mut pushes) = (vec![Vec::new(); count], vec![Vec::new(); count], Vec::new());
    for (source, behavior) in behaviors.iter().enumerate() {
        for (target, is_push) in behavior.successors.iter().copied() {
            forward[source].push(target);
            backward[target].push(source);
            pushes.extend(is_push.then_some((source, target)));
        }
    }
    // Kosaraju's algorithm: two behaviors get one label if each leads to the other.
    let ([mut seen, mut cycles, mut above], mut order) = ([(); 3].map(|()| vec![None; count]), Vec::new());
    (0..count).for_each(|root| search(&forward, root, &mut seen, &mut order));
    order.into_iter().rev().for_each(|root| search(&backward, root, &mut cycles, &mut Vec::new()));

    let mut standings = vec![Standing::default(); count];
    for (source, target) in pushes {
        standings[source].is_covered = true;
        standings[source].recurses |= cycles[source] == cycles[target];
        search(&forward, target, &mut above, &mut Vec::new());
    }
    standings.iter_mut().zip(above).for_each(|(standing, label)| standing.covers = label.is_some());
    standings
}
