//! "Must run before" as a graph.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashMap;

use super::access::{Claim, contests};
use super::{Access, Class, Update};

/// Tasks are what runs. Hubs only join edges, so that `n` writers and `m` readers need `n + m` of them.
#[derive(Debug, Default)]
pub(super) struct Graph {
    successors: Vec<Vec<usize>>,
    is_task: Vec<bool>,
    /// Hubs that stand for one end of a data dependency.
    labels: FxHashMap<usize, Access>,
}

impl Graph {
    fn node(&mut self, is_task: bool, after: &[usize]) -> usize {
        let node = self.successors.len();
        self.successors.push(Vec::new());
        self.is_task.push(is_task);
        after.iter().for_each(|before| self.edge(*before, node));
        node
    }

    pub fn task(&mut self, after: &[usize]) -> usize {
        self.node(true, after)
    }

    pub fn hub(&mut self, after: &[usize]) -> usize {
        self.node(false, after)
    }

    fn edge(&mut self, before: usize, after: usize) {
        self.successors[before].push(after);
    }

    pub fn len(&self) -> usize {
        self.successors.len()
    }

    /// Adds the edges between the branches of one parallel node.
    pub fn order_claims(&mut self, claims: &mut [Claim], keep_written_order: bool) {
        for contest in contests(claims) {
            let branches = || contest.chunk_by(|a, b| a.branch == b.branch);
            for stage in 0..2 {
                let (first, then) = (|class: Class| class.stage() == stage, |class: Class| class.stage() > stage);
                self.chain(branches(), first, then);
                self.chain(branches().rev(), first, then);
            }
            if keep_written_order {
                let is_plain = |class: Class| class == Class::Update(Update::PLAIN);
                self.chain(branches(), is_plain, is_plain);
            }
        }
    }

    /// Puts each claim of class `then` after those of class `first` in all earlier branches.
    fn chain<'c>(
        &mut self,
        branches: impl Iterator<Item = &'c [Claim]>,
        first: impl Fn(Class) -> bool,
        then: impl Fn(Class) -> bool,
    ) {
        let mut earlier: Option<usize> = None;
        for branch in branches {
            if let Some(earlier) = earlier {
                for claim in branch.iter().filter(|claim| then(claim.access.class)) {
                    let end = self.labelled_hub(earlier, claim.access);
                    self.edge(end, claim.node);
                }
            }
            let writes = branch.iter().filter(|claim| first(claim.access.class));
            let mut ends: Vec<usize> = writes.map(|claim| self.labelled_hub(claim.node, claim.access)).collect();
            if !ends.is_empty() {
                ends.extend(earlier);
                earlier = Some(self.hub(&ends));
            }
        }
    }

    fn labelled_hub(&mut self, after: usize, access: Access) -> usize {
        let hub = self.hub(&[after]);
        self.labels.insert(hub, access);
        hub
    }

    fn in_degrees(&self) -> Vec<usize> {
        let mut degrees = vec![0; self.len()];
        self.successors.iter().flatten().for_each(|node| degrees[*node] += 1);
        degrees
    }

    /// The tasks that wait for no cycle, in an order that the edges allow. It goes through them from first to
    /// last as often as it takes, which keeps together what was written together.
    pub fn sweep(&self) -> Vec<usize> {
        let mut waiting = self.in_degrees();
        let mut released: Vec<usize> = (0..self.len()).filter(|node| waiting[*node] == 0).collect();
        let (mut ready, mut order) = (BTreeSet::new(), Vec::new());
        loop {
            let node = match released.pop() {
                Some(task) if self.is_task[task] => {
                    ready.insert(task);
                    continue;
                }
                Some(hub) => hub,
                None => {
                    let position = order.last().copied().unwrap_or(0);
                    let Some(task) = ready.range(position..).next().or(ready.first()).copied() else { return order };
                    ready.remove(&task);
                    order.push(task);
                    task
                }
            };
            for next in &self.successors[node] {
                waiting[*next] -= 1;
                if waiting[*next] == 0 {
                    released.push(*next);
                }
            }
        }
    }

    pub fn reversed(&self) -> Self {
        let mut successors = vec![Vec::new(); self.len()];
        for (node, nexts) in self.successors.iter().enumerate() {
            nexts.iter().for_each(|next| successors[*next].push(node));
        }
        Self { successors, is_task: self.is_task.clone(), labels: FxHashMap::default() }
    }

    /// The data dependencies on a short cycle, each as the access that must come first and the one that waits.
    pub fn cycle(&self) -> Vec<[Access; 2]> {
        let Some(start) = self.node_on_cycle() else { return Vec::new() };
        let mut came_from: FxHashMap<usize, usize> = FxHashMap::default();
        let mut queue = VecDeque::from([start]);
        while let Some(node) = queue.pop_front().filter(|_| !came_from.contains_key(&start)) {
            for next in &self.successors[node] {
                came_from.entry(*next).or_insert_with(|| {
                    queue.push_back(*next);
                    node
                });
            }
        }
        let mut path = vec![start];
        while let Some(node) = came_from.get(&path[path.len() - 1]).filter(|node| **node != start) {
            path.push(*node);
        }
        // Starting at a task, the labels come in pairs.
        let task = path.iter().position(|node| self.is_task[*node]).unwrap_or(0);
        path.rotate_left(task);
        let accesses: Vec<Access> = path.iter().rev().filter_map(|node| self.labels.get(node).copied()).collect();
        accesses.as_chunks().0.to_vec()
    }

    fn node_on_cycle(&self) -> Option<usize> {
        let (mut visited, mut on_path) = (vec![false; self.len()], vec![false; self.len()]);
        for root in 0..self.len() {
            let mut path = vec![(root, 0)];
            while let Some((node, edge)) = path.pop() {
                if edge == 0 && std::mem::replace(&mut visited[node], true) {
                    continue;
                }
                on_path[node] = edge < self.successors[node].len();
                match self.successors[node].get(edge) {
                    Some(next) if on_path[*next] => return Some(*next),
                    Some(next) => path.extend([(node, edge + 1), (*next, 0)]),
                    None => {}
                }
            }
        }
        None
    }
}
