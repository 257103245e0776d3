//! Seeded gestures on random and real charts. `TICKCHART_CHARTS` names a further folder of charts.

use std::collections::BTreeMap;

use fastrand::Rng;
use tickchart::{Chart, LoadOptions};
use tickchart_ide::gestures::{Gesture, Outcome, SpotKind, TransitionKind, parts, perform};
use tickchart_ide::{Document, Workspace, format};
use tickchart_syntax::{Kind, Node, View, sctx};
use tickchart_test_support::random::{ShowOnFailure, chosen_seeds};
use tickchart_trace::{DEFAULT_DELTA_TIME, Player, Trace};

use crate::corpus::{self, Disk};
use crate::facts::{Facts, comments, differences, facts, line_of, name_start, nodes, tag, tagged};
use crate::{PATH, random_charts, spot, workspace};

/// The reasons for which a gesture may be refused.
#[rustfmt::skip]
const REFUSALS: [&str; 16] = [
    "no path leads", "into itself", "already a", "within its chart", "another chart's text", "tests it", "from inside",
    "inside of its own", "behaviour tree", "side by side", "cannot be passed", "would be a mistake", "would then",
    "would mean", "one region", "one at a time",
];

/// A gesture, with what it may change.
struct Trial {
    gesture: Gesture,
    /// Tags and aspects; `*` is any.
    may_change: Vec<(String, &'static str)>,
    /// A fact that must be there afterwards: a tag, an aspect, and a part of its text.
    leaves: Option<(String, &'static str, String)>,
    /// The only lines of the old text that it may replace, if it is that small.
    lines: Option<std::ops::RangeInclusive<usize>>,
    /// The tags of the states that it deletes.
    deletes: Vec<String>,
}

fn choose(random: &mut Rng, path: &str, document: &Document) -> Option<Trial> {
    let (text, all) = (document.text(), nodes(document.tree()?.root()));
    let of_kind = |kind| all.iter().copied().filter(move |node| node.kind() == kind);
    let states: Vec<Node> = of_kind(Kind::State).collect();
    let (state, other) = (*random.choice(&states)?, *random.choice(&states)?);
    let around = |node: Node, kinds: &[Kind]| {
        let holds = |it: &&Node| {
            kinds.contains(&it.kind()) && it.range() != node.range() && it.range().contains_range(node.range())
        };
        *all.iter().rfind(holds).unwrap()
    };
    let (id, place) = (|node| tag(text, name_start(node)), |node| spot(SpotKind::State, path, text, name_start(node)));
    let (owner, own) = (around(state, &[Kind::State, Kind::Chart]), id(state));
    let siblings: Vec<Node> = around(state, &[Kind::Body]).all::<sctx::State>().map(View::node).collect();
    let initials = || siblings.iter().map(|it| (id(*it), "initial"));
    let lines = |node: Node| Some(line_of(text, node.range().start())..=line_of(text, node.range().end()));
    let transitions: Vec<Node> = state.all::<sctx::Transition>().map(View::node).collect();
    let transition = random.choice(&transitions).copied();
    let start = |node: Node| {
        spot(SpotKind::Transition, path, text, sctx::Transition::cast(node).unwrap().own_range().start().into())
    };
    let is_plain = |node: Node| node.first::<sctx::Reference>().is_none();
    let (name, arrows) =
        (random.choice(["Fresh", "Fresh", "A", "during"])?.to_owned(), vec![(own.clone(), "transitions")]);
    let fact = |tag: &str, aspect, text: &str| Some((tag.to_owned(), aspect, text.to_owned()));
    let new = ("new".to_owned(), "*");
    let mut deletes = Vec::new();
    let (gesture, may_change, leaves, lines) = match random.usize(..17) {
        0 if is_plain(state) => {
            let gesture = Gesture::AddState { parent: place(state), name, from: None };
            (gesture, vec![new], fact("new", "parent", &own), None)
        }
        1 => (
            Gesture::Rename { at: place(state), name: name.clone() },
            vec![(own.clone(), "name")],
            fact(&own, "name", &name),
            None,
        ),
        2 => {
            deletes = nodes(state).into_iter().filter(|node| node.kind() == Kind::State).map(id).collect();
            (Gesture::Delete { at: place(state) }, initials().chain([(id(owner), "clauses")]).collect(), None, None)
        }
        3 => {
            let chosen: Vec<Node> = siblings.iter().copied().filter(|it| id(*it) == own || random.bool()).collect();
            let changes =
                chosen.iter().flat_map(|it| [(id(*it), "parent"), (id(*it), "initial")]).chain([new]).collect();
            (
                Gesture::Wrap { states: chosen.into_iter().map(place).collect(), name },
                changes,
                fact(&own, "parent", "new"),
                None,
            )
        }
        4 | 5 if is_plain(other) => {
            let into = if random.u8(..4) == 0 { around(other, &[Kind::Chart]) } else { other };
            let changes = initials().chain([(own.clone(), "parent"), (id(owner), "clauses")]).collect();
            (Gesture::Move { state: place(state), into: place(into) }, changes, fact(&own, "parent", &id(into)), None)
        }
        6 => {
            let inside = nodes(state)
                .into_iter()
                .filter(|it| it.kind() == Kind::State && id(around(*it, &[Kind::State, Kind::Chart])) == own);
            // An enum may move from any state around it to the file.
            let outer = all.iter().filter(|it| {
                matches!(it.kind(), Kind::State | Kind::Chart) && it.range().contains_range(state.range())
            });
            let changes = inside.map(|it| (id(it), "parent")).chain(outer.map(|it| (id(*it), "items")));
            let changes = changes.chain([new, (own.clone(), "clauses"), ("file".to_owned(), "items")]).collect();
            (
                Gesture::Extract { state: place(state), name: "Part".into() },
                changes,
                fact(&own, "clauses", "Part"),
                None,
            )
        }
        7 => (Gesture::SetInitial { state: place(state) }, initials().collect(), fact(&own, "initial", ""), None),
        8 => {
            let gesture =
                Gesture::SetFinal { state: place(state), is_final: !sctx::State::cast(state)?.flags().is_final };
            (gesture, vec![(own.clone(), "flags")], None, lines(state.first::<sctx::Name>()?.node()))
        }
        9 if is_plain(state) => {
            (Gesture::AddRegion { parent: place(state), name }, vec![new], fact("new", "parent", &own), None)
        }
        10 => {
            let (guard, effects) = ("1 < 2".to_owned(), "print(\"a//b\")".to_owned());
            let gesture = Gesture::AddTransition { source: place(state), target: place(other), guard, effects };
            (
                gesture,
                arrows,
                fact(&own, "transitions", &format!("if 1 < 2 do print ( \"a//b\" ) go to →{}", id(other))),
                lines(state),
            )
        }
        11 => {
            let gesture = Gesture::Retarget { transition: start(transition?), target: place(other) };
            (gesture, arrows, fact(&own, "transitions", &format!("to →{}", id(other))), lines(transition?))
        }
        12 => (Gesture::Reorder { transition: start(transition?), position: random.usize(..3) }, arrows, None, None),
        13 => (Gesture::Delete { at: start(transition?) }, arrows, None, None),
        14 => {
            let gesture = Gesture::SetKind { transition: start(transition?), kind: TransitionKind::Abort };
            (gesture, arrows, fact(&own, "transitions", "abort to"), None)
        }
        15 if random.bool() => {
            let gesture = Gesture::SetGuard { transition: start(transition?), text: "2 > 1".into() };
            (gesture, arrows, fact(&own, "transitions", "if 2 > 1"), lines(transition?))
        }
        15 => {
            let gesture = Gesture::SetEffects { transition: start(transition?), text: "print(7)".into() };
            (gesture, arrows, fact(&own, "transitions", "do print ( 7 )"), lines(transition?))
        }
        16 if is_plain(state) => {
            let item = random.choice(["int fresh", "exit do print ( 7 )"])?;
            (
                Gesture::AddItem { parent: place(state), text: item.into() },
                vec![(own.clone(), "items")],
                fact(&own, "items", item),
                lines(state),
            )
        }
        _ => return None,
    };
    Some(Trial { gesture, may_change, leaves, lines, deletes })
}

/// The facts without some states and the transitions into them.
fn without(mut facts: Facts, tags: &[String]) -> Facts {
    let arrives = |fact: &String| {
        fact.split(' ').any(|word| word.strip_prefix('→').is_some_and(|it| tags.iter().any(|tag| tag == it)))
    };
    facts.retain(|(tag, aspect), list| {
        list.retain(|fact| *aspect != "transitions" || !arrives(fact));
        !tags.contains(tag) && !list.is_empty()
    });
    facts
}

/// The gesture that takes one back, where there is one.
fn opposite(gesture: &Gesture, before: &Workspace, outcome: &Outcome) -> Option<Gesture> {
    let subject = outcome.subject.clone()?;
    Some(match gesture {
        Gesture::AddState { .. } | Gesture::AddTransition { .. } => Gesture::Delete { at: subject },
        Gesture::SetGuard { transition, .. } => {
            Gesture::SetGuard { transition: subject, text: parts(before, transition)?.guard }
        }
        Gesture::SetEffects { transition, .. } => {
            Gesture::SetEffects { transition: subject, text: parts(before, transition)?.effects }
        }
        Gesture::SetFinal { is_final: true, .. } => Gesture::SetFinal { state: subject, is_final: false },
        _ => return None,
    })
}

fn loaded(workspace: &Workspace, path: &str) -> Option<Chart> {
    Chart::from_program(workspace.compilation(path)?.program.clone()?, &LoadOptions::default()).ok()
}

/// Makes one gesture, checks it, and says how it went.
fn check(before: &Workspace, path: &str, trial: &Trial) -> &'static str {
    let (old, gesture) = (before.document(path).unwrap(), &trial.gesture);
    let outcome = match perform(before, path, gesture) {
        Err(reason) if REFUSALS.iter().any(|known| reason.contains(known)) => return "refused",
        outcome => outcome.unwrap_or_else(|reason| panic!("{gesture:?}: {reason}\n{}", old.text())),
    };
    let (after, edits) = (before.after(&outcome.change), outcome.change.get(path).map_or(&[][..], Vec::as_slice));
    let new = after.document(path).unwrap();
    let _shown = ShowOnFailure(format!(
        "{path}: {gesture:?}\n{}",
        similar::TextDiff::from_lines(old.text(), new.text()).unified_diff()
    ));
    assert_eq!(new.tree().unwrap().errors(), []);
    let is_formatted = |document: &Document| format::edits(document).unwrap().is_empty();
    assert!(is_formatted(&new) || !is_formatted(&old));
    if let Some(lines) = &trial.lines {
        let mut replaced = edits.iter().filter(|edit| !edit.range.is_empty());
        assert!(replaced.all(|edit| lines.contains(&line_of(old.text(), edit.range.start()))));
    }
    let mut kept = comments(new.tree().unwrap().root());
    let lost = comments(old.tree().unwrap().root())
        .into_iter()
        .filter(|it| kept.iter().position(|other| other == it).map(|at| kept.remove(at)).is_none());
    let replaces = matches!(gesture, Gesture::Delete { .. } | Gesture::SetGuard { .. } | Gesture::SetEffects { .. });
    assert!(lost.count() == 0 || replaces);

    let (was, is) = (without(facts(before, path, path), &trial.deletes), facts(&after, path, path));
    // In a chart that no longer compiles, the compiler may not follow every path.
    let Some(chart) = loaded(&after, path) else {
        let error = after.compilation(path).unwrap().diagnostics.iter().map(|it| it.code).collect::<Vec<_>>();
        assert!(!error.contains(&"initial-state") && !error.contains(&"syntax"), "{error:?}");
        return "has a mistake";
    };
    for (tag, aspect) in differences(&was, &is) {
        let is_named = trial.may_change.iter().any(|(own, part)| *own == tag && [aspect, "*"].contains(part));
        assert!(
            is_named,
            "{aspect} of {tag}: {:?} became {:?}",
            was.get(&(tag.clone(), aspect)),
            is.get(&(tag.clone(), aspect))
        );
    }
    if let Some((tag, aspect, text)) = &trial.leaves {
        assert!(is[&(tag.clone(), *aspect)].iter().any(|fact| fact.contains(text)), "{aspect} of {tag} lacks {text}");
    }
    if let Gesture::Reorder { .. } = gesture {
        let sorted = |facts: &Facts| facts.values().flatten().cloned().collect::<std::collections::BTreeSet<_>>();
        assert_eq!(sorted(&was), sorted(&is));
    }
    if let Some(back) = opposite(gesture, before, &outcome) {
        let undone = after.after(&perform(&after, path, &back).unwrap().change);
        assert_eq!(differences(&was, &facts(&undone, path, path)), [].into());
        // Braces that were on one line stay apart.
        let was_opened = edits.iter().any(|edit| old.text()[edit.range].contains('}'));
        let is_exact = undone.document(path).unwrap().text() == old.text();
        assert!(is_exact || was_opened || !is_formatted(&old), "{}", undone.document(path).unwrap().text());
    }
    // A recording of the first format starts with a save that knows a state's inside only by its keys.
    if matches!(gesture, Gesture::Extract { .. }) && !path.contains("released") {
        for trace in tickchart_trace::traces_beside(path.as_ref()).unwrap() {
            let passes = |workspace: &Workspace| {
                let mut player = Player::new(loaded(workspace, path)?, DEFAULT_DELTA_TIME).ok()?;
                player.replay(Trace::open(&trace).ok()?).ok().map(drop)
            };
            assert_eq!(passes(&after), passes(before), "{}", trace.display());
        }
    }
    use Gesture::{AddRegion, AddState, Extract, Move, Rename, Wrap};
    if matches!(
        gesture,
        AddRegion { .. } | AddState { .. } | Extract { .. } | Move { .. } | Rename { .. } | Wrap { .. }
    ) {
        let losses = chart.check_saves(&loaded(before, path).unwrap()).unwrap();
        assert!(losses.is_empty() || outcome.notes.iter().any(|note| note.contains("no longer fits")), "{losses:?}");
    }
    "done"
}

fn try_some(workspace: &Workspace, path: &str, random: &mut Rng, count: usize, counts: &mut BTreeMap<String, usize>) {
    let document = workspace.document(path).unwrap();
    for trial in (0..count).filter_map(|_| choose(random, path, &document)) {
        let kind = serde_json::to_value(&trial.gesture).unwrap()["do"].as_str().unwrap().to_owned();
        *counts.entry(format!("{kind} {}", check(workspace, path, &trial))).or_default() += 1;
    }
}

#[test]
fn on_random_charts() {
    let mut counts = BTreeMap::new();
    for seed in chosen_seeds(50) {
        let random = &mut Rng::with_seed(seed);
        let workspace = workspace(&tagged(&random_charts::chart(random)));
        if loaded(&workspace, PATH).is_some() {
            try_some(&workspace, PATH, random, 12, &mut counts);
        }
    }
    println!("{counts:#?}");
    assert_eq!(counts.iter().filter(|(key, count)| key.ends_with(" done") && **count >= 3).count(), 16);
}

#[test]
fn on_real_charts() {
    let (mut counts, seeds) = (BTreeMap::new(), chosen_seeds(4));
    let random = &mut Rng::with_seed(seeds.start);
    for path in corpus::charts().iter().map(|path| path.to_str().unwrap()).filter(|path| path.ends_with(".sctx")) {
        let mut workspace = Workspace::new(Disk);
        if loaded(&workspace, path).is_some() {
            workspace.set_text(path, &tagged(workspace.document(path).unwrap().text()));
            try_some(&workspace, path, random, seeds.clone().count(), &mut counts);
        }
    }
    println!("{counts:#?}");
    assert!(counts.iter().filter(|(key, _)| key.ends_with(" done")).count() > 12);
}
