//! Pairs the things of two versions of a chart by their names and texts.

use rustc_hash::{FxHashMap, FxHashSet};

use super::schema::Name;

/// The most comparisons that aligning two scripts may take.
const ALIGNMENT: usize = 1 << 22;

/// What some old things had been called before.
pub(super) struct FormerNames<'a>(FxHashSet<(&'a str, &'a str)>);

impl<'a> FormerNames<'a> {
    pub fn of(old: impl IntoIterator<Item = &'a Name>) -> Self {
        Self(old.into_iter().flat_map(|name| name.former.iter().map(move |former| (&*name.now, &**former))).collect())
    }

    /// The former names of a new thing that still count. If it had one already in the old version, whatever bore that
    /// name there is something else.
    pub fn claims<'n>(&self, new: &'n Name) -> impl Iterator<Item = &'n str> {
        let is_spent = |former: &str| !self.0.is_empty() && new.all().any(|name| self.0.contains(&(name, former)));
        new.former.iter().map(String::as_str).filter(move |former| !is_spent(former))
    }
}

/// For each old thing, the new one that names it as a former self, or else has its name, or else has a name that it
/// had. Things of one name pair up in order, and an empty name is none.
pub(super) fn pair(old: &[&Name], new: &[&Name]) -> Vec<Option<usize>> {
    let former_names = FormerNames::of(old.iter().copied());
    let (mut claims, mut bearers) =
        (FxHashMap::<&str, Vec<usize>>::default(), FxHashMap::<&str, Vec<usize>>::default());
    for (index, name) in new.iter().enumerate().rev() {
        former_names.claims(name).for_each(|former| claims.entry(former).or_default().push(index));
        bearers.entry(&name.now).or_default().push(index);
    }
    claims.values_mut().for_each(Vec::dedup);
    bearers.remove("");
    let by_name = |name: &&Name| match claims.get(&*name.now).map(Vec::as_slice) {
        Some([only]) => Some(*only),
        Some(_) => None,
        None => bearers.get_mut(&*name.now)?.pop(),
    };
    let mut pairs: Vec<Option<usize>> = old.iter().map(by_name).collect();
    // A rename that was undone.
    for (name, pair) in old.iter().zip(&mut pairs).filter(|(_, pair)| pair.is_none()) {
        *pair = name.former.iter().find_map(|former| bearers.get_mut(&**former)?.pop());
    }
    pairs
}

/// Pairs in order what is left of each kind, if there is as much of it on both sides. `None` is of no kind.
pub(super) fn pair_rest<K: Eq + std::hash::Hash>(old: &[Option<K>], new: &[Option<K>], pairs: &mut [Option<usize>]) {
    let (taken, mut kinds): (FxHashSet<usize>, FxHashMap<&K, [Vec<usize>; 2]>) =
        (pairs.iter().flatten().copied().collect(), FxHashMap::default());
    for (side, things) in [old, new].into_iter().enumerate() {
        let is_left = |index: &usize| if side == 0 { pairs[*index].is_none() } else { !taken.contains(index) };
        for (index, kind) in
            (0..things.len()).filter(is_left).filter_map(|index| Some((index, things[index].as_ref()?)))
        {
            kinds.entry(kind).or_default()[side].push(index);
        }
    }
    for [old, new] in kinds.into_values().filter(|[old, new]| old.len() == new.len()) {
        old.into_iter().zip(new).for_each(|(old, new)| pairs[old] = Some(new));
    }
}

/// Pairs the places in two versions of a script, each a kind and a text: first as a diff would, and then by kind.
pub(super) fn align(old: &[(u32, u32)], new: &[(u32, u32)]) -> Vec<Option<usize>> {
    let mut pairs = vec![None; old.len()];
    if old != new && old.len() * new.len() <= ALIGNMENT {
        // The length of the longest common subsequence of each two tails.
        let mut common = vec![vec![0u32; new.len() + 1]; old.len() + 1];
        for (a, b) in (0..old.len()).rev().flat_map(|a| (0..new.len()).rev().map(move |b| (a, b))) {
            common[a][b] =
                if old[a] == new[b] { common[a + 1][b + 1] + 1 } else { common[a + 1][b].max(common[a][b + 1]) };
        }
        let (mut a, mut b) = (0, 0);
        while a < old.len() && b < new.len() {
            match old[a] == new[b] {
                true => (pairs[a], a, b) = (Some(b), a + 1, b + 1),
                false if common[a + 1][b] >= common[a][b + 1] => a += 1,
                false => b += 1,
            }
        }
    }
    for key in [|(_, text): &(u32, u32)| Some(*text), |(kind, _): &(u32, u32)| Some(*kind)] {
        pair_rest(&old.iter().map(key).collect::<Vec<_>>(), &new.iter().map(key).collect::<Vec<_>>(), &mut pairs);
    }
    pairs
}
