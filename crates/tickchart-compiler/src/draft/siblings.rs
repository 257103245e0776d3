//! Splits the children of a wide state into groups whose code can be shared.
//!
//! A transition into one region of a parallel state enters all the others too. If each such transition listed them,
//! the code would grow with the square of their number. So the children are halved again and again, each half has one
//! routine, and a transition runs the few halves that lie beside its own region.

use std::ops::Range;

/// The most children that are listed one by one, which gives the fastest code.
pub const MOST_LISTED: usize = 16;

/// Covers the positions below `count`, in order. Each of `alone`, which must ascend, is a group by itself.
pub fn groups(count: usize, alone: &[usize]) -> Vec<Range<usize>> {
    if count <= MOST_LISTED {
        return (0..count).map(|position| position..position + 1).collect();
    }
    let (mut groups, mut pending) = (Vec::new(), Vec::new());
    pending.push(0..count);
    while let Some(group) = pending.pop() {
        let next_alone = alone.get(alone.partition_point(|position| *position < group.start));
        if group.len() > 1 && next_alone.is_some_and(|position| group.contains(position)) {
            pending.extend(halves(&group).into_iter().rev());
        } else {
            groups.push(group);
        }
    }
    groups
}

/// The two groups that make up one of at least two children.
pub fn halves(group: &Range<usize>) -> [Range<usize>; 2] {
    let middle = group.start.midpoint(group.end);
    [group.start..middle, middle..group.end]
}
