//! Gestures one after the other, as a page would post them. The snapshots show the text that they leave.

use serde_json::{Value as Json, json};
use tickchart_ide::gestures::{Gesture, Refusal, SpotKind, completions, parts, perform_checked};
use tickchart_ide::{Document, apply, format};

use crate::{PATH, spot, workspace};

/// A string such as `@state Idle` or `@transition if hit` is the spot of the first such text.
fn read(text: &str, mut json: Json) -> Json {
    match &mut json {
        Json::Object(fields) => fields.values_mut().for_each(|value| *value = read(text, value.take())),
        Json::Array(items) => items.iter_mut().for_each(|value| *value = read(text, value.take())),
        Json::String(string) if let Some((kind, rest)) = string.strip_prefix('@').and_then(|it| it.split_once(' ')) => {
            let (kind, skipped) = match kind {
                "scchart" | "state" => (SpotKind::State, format!("{kind} ")),
                "region" => (SpotKind::Region, String::new()),
                "transition" => (SpotKind::Transition, String::new()),
                "item" => (SpotKind::Item, String::new()),
                _ => return json,
            };
            let offset = text.find(&format!("{skipped}{rest}")).unwrap_or_else(|| panic!("no {string} in\n{text}"));
            return json!(spot(kind, PATH, text, offset + skipped.len()));
        }
        _ => {}
    }
    json
}

fn attempt(text: &str, gesture: Json) -> Result<String, Refusal> {
    let fixes: Vec<String> = serde_json::from_value(gesture["fixes"].clone()).unwrap_or_default();
    let gesture: Gesture = serde_json::from_value(read(text, gesture)).unwrap();
    let outcome = perform_checked(&workspace(text), PATH, &gesture, &fixes)?;
    let changed = apply(text, outcome.change.get(PATH).map_or(&[], Vec::as_slice));
    assert!(outcome.subject.is_none_or(|subject| parts(&workspace(&changed), &subject).is_some()), "{gesture:?}");
    Ok(changed)
}

fn after(text: &str, gestures: Json) -> String {
    gestures.as_array().unwrap().iter().fold(text.to_owned(), |text, gesture| {
        attempt(&text, gesture.clone()).unwrap_or_else(|refusal| panic!("{gesture}: {refusal:?}\n{text}"))
    })
}

const GUARD: &str = "@Invariant \"in(Down) -> health <= 0\"
scchart Guard {
  enum Pose { Walk, Aim }
  extern void play(string clip)
  input bool seen
  input float health
  input signal hit(int damage combine +)
  output Pose pose
  output signal shot

  // It starts here.
  initial state Patrol { entry do pose = Pose.Walk } // Slowly.
    if seen go to Fight.Aim // At once.
    // Last of all.
    if health <= 0 go to Down

  state Fight {
    // Ready.
    initial state Aim
      if hit && hit.damage > 1 do pose = Pose.Aim; play(\"ouch\"); shot go to Aim
  }
    if !seen go to Patrol

  final state Down
}
";

#[test]
fn a_guard_is_built_from_nothing() {
    let text = after(
        "scchart Guard {}\n",
        json!([
            {"do": "addState", "parent": "@scchart Guard", "name": "Patrol"},
            {"do": "addState", "parent": "@scchart Guard", "name": "Chase", "from": "@state Patrol"},
            {"do": "setGuard", "transition": "@transition go to Chase", "text": "seen", "fixes": ["Declare `input bool seen`"]},
            {"do": "addTransition", "source": "@state Chase", "target": "@state Patrol", "guard": "!seen", "effects": ""},
            {"do": "addItem", "parent": "@scchart Guard", "text": "output int speed"},
            {"do": "addItem", "parent": "@scchart Guard", "text": "input signal hit"},
            {"do": "addItem", "parent": "@state Chase", "text": "entry do speed = 4"},
            {"do": "addItem", "parent": "@state Chase", "text": "exit do speed = 1"},
            {"do": "wrap", "states": ["@state Chase", "@state Patrol"], "name": "Alive"},
            {"do": "addState", "parent": "@scchart Guard", "name": "Dead", "from": "@state Alive"},
            {"do": "setGuard", "transition": "@transition go to Dead", "text": "if hit"},
            {"do": "setKind", "transition": "@transition if hit", "kind": "abort"},
            {"do": "setEffects", "transition": "@transition if hit", "text": "speed = 0"},
            {"do": "setFinal", "state": "@state Dead", "isFinal": true},
            {"do": "addRegion", "parent": "@state Alive", "name": "Gun"},
            {"do": "rename", "at": "@region region Main", "name": "Legs"},
            {"do": "setClauses", "state": "@state Idle", "text": "waits(2)"},
        ]),
    );
    assert_eq!(format::format(&Document::new(PATH, &text)).unwrap(), text);
    insta::assert_snapshot!(text);
}

#[test]
fn each_gesture_is_a_small_diff() {
    let gestures = json!([
        {"do": "move", "state": "@state Patrol", "into": "@state Fight"},
        {"do": "move", "state": "@state Aim", "into": "@state Patrol"},
        {"do": "wrap", "states": ["@state Patrol"], "name": "Calm"},
        {"do": "extract", "state": "@state Fight", "name": "Fighting"},
        {"do": "delete", "at": "@state Patrol"},
        {"do": "delete", "at": "@state Aim"},
        {"do": "delete", "at": "@item entry do pose"},
        {"do": "delete", "at": "@transition if health"},
        {"do": "reorder", "transition": "@transition if health", "position": 0},
        {"do": "setKind", "transition": "@transition if health", "kind": "abort"},
        {"do": "retarget", "transition": "@transition if !seen", "target": "@state Aim"},
        {"do": "setGuard", "transition": "@transition if !seen", "text": ""},
        {"do": "setInitial", "state": "@state Fight"},
        {"do": "addState", "parent": "@state Fight", "name": "state"},
        {"do": "addItem", "parent": "@state Patrol", "text": "int steps"},
        {"do": "setItem", "item": "@item input float health", "text": "@Param input float health = 5"},
        {"do": "rename", "at": "@state Down", "name": "Dead"},
        {"do": "addRegion", "parent": "@state Fight", "name": "Voice"},
    ]);
    let mut snapshot = String::new();
    for gesture in gestures.as_array().unwrap() {
        let changed = after(GUARD, json!([gesture]));
        let diff = similar::TextDiff::from_lines(GUARD, &changed);
        snapshot += &format!("==== {gesture}\n{}", diff.unified_diff().context_radius(0));
    }
    insta::assert_snapshot!(snapshot);
}

#[test]
fn another_layout_is_followed() {
    let text = "scchart A {\n\tinput bool on\n\tinitial state B\n\tif on go to C\n\tstate C\n}";
    let gestures = json!([
        {"do": "addState", "parent": "@state C", "name": "D"},
        {"do": "addState", "parent": "@scchart A", "name": "E", "from": "@state D"},
    ]);
    let expected = "scchart A {\n\tinput bool on\n\tinitial state B\n\tif on go to C\n\tstate C {\n\t\tinitial state D\n\t\t\
                    go to E\n\t}\n\tstate E\n}";
    assert_eq!(after(text, gestures), expected);
}

#[test]
fn what_goes_into_a_reference_goes_into_its_chart_and_a_branch_is_not_initial() {
    let text = "scchart A {\n  initial state B is Steps\n}\n\nscchart Steps sequence {\n  state One waits(1)\n}\n";
    let gestures = json!([
        {"do": "addState", "parent": "@state B", "name": "Two"},
        {"do": "reorder", "transition": "@state Two", "position": 0},
    ]);
    assert_eq!(after(text, gestures), text.replace("  state One", "  state Two\n  state One"));
}

#[test]
fn a_new_branch_has_the_clause_that_its_tree_needs() {
    let added = |text: &str| after(text, json!([{"do": "addState", "parent": "@scchart A", "name": "New"}]));
    let text = "scchart A reactive fallback {\n  state Idle\n}\n";
    assert_eq!(added(text), text.replace("  state", "  state New when(false)\n  state"));
    let text = "scchart A best {\n  state Idle score(1)\n}\n";
    assert_eq!(added(text), text.replace("}", "  state New score(0)\n}"));
}

#[test]
fn a_gesture_changes_no_meaning_on_the_side() {
    let chart = |body: &str| format!("scchart C {{ input bool b output int n int k {body} }}");
    let done =
        |body: &str, gesture, expected: &str| assert_eq!(attempt(&chart(body), gesture).unwrap(), chart(expected));
    let refused = |body: &str, gesture, reason: &str| {
        let message = attempt(&chart(body), gesture).unwrap_err().message;
        assert!(message.contains(reason), "{message}");
    };
    let wrap = |state: &str| json!({"do": "wrap", "states": [format!("@state {state}")], "name": "W"});
    let ending = "initial state P { initial state A go to F final state F } join to Q state Q";
    refused(ending, wrap("F"), "no longer end its region");
    let region = attempt(&chart(ending), json!({"do": "addRegion", "parent": "@state P", "name": "R"})).unwrap();
    assert!(region.contains("final region R"), "{region}");
    let repeating = "initial state T sequence repeat { int i state A waits(1) { entry do i++ } }";
    refused(repeating, json!({"do": "extract", "state": "@state T", "name": "E"}), "`repeat` would then act");
    let hiding = "initial state A { entry do n = k } state P { int k = 7 initial state Y }";
    refused(hiding, json!({"do": "move", "state": "@state A", "into": "@state P"}), "another `k`");
    let weighted = attempt(&chart("initial state T random { state A weight(9) waits(1) state B }"), wrap("A")).unwrap();
    assert!(weighted.contains("state W weight(9) sequence {") && weighted.contains("state A waits(1)"), "{weighted}");
    let delete = json!({"do": "delete", "at": "@state A"});
    done("initial state A final state F state B", delete.clone(), "final state F initial state B");
    done(
        "initial state B\n// state Old\n//   go to B\nstate A\n",
        delete,
        "initial state B\n// state Old\n//   go to B\n",
    );
    let guarded =
        json!({"do": "addTransition", "source": "@state A", "target": "@state A", "guard": "b", "effects": ""});
    done("initial state A go to Z state Z", guarded, "initial state A if b go to A go to Z state Z");
}

#[test]
fn what_else_depends_on_the_chart_is_minded() {
    let text = "scchart Part { initial state A go to B state B }";
    let mut project = workspace(text);
    project.set_text("a.jsonl", r#"{"expect": {"active": ["A"]}}"#);
    project.set_text("user.sctx", "import \"a\" scchart User { initial state P is Part state Q go to P.B }");
    let attempt = |gesture| perform_checked(&project, PATH, &serde_json::from_value(read(text, gesture)).unwrap(), &[]);
    let wrap = |state| attempt(json!({"do": "wrap", "states": [state], "name": "W"}));
    assert_eq!(wrap("@state A").unwrap().notes, ["The trace `a.jsonl` still names `A`."]);
    assert!(wrap("@state B").unwrap_err().message.starts_with("`user.sctx` uses this too"));
    let second = json!({"do": "addTransition", "source": "@state A", "target": "@state A", "guard": "", "effects": ""});
    assert_eq!(attempt(second).unwrap().notes, ["Now this transition can never be taken."]);
}

#[test]
fn a_refusal_says_why() {
    let refused = |gesture| attempt(GUARD, gesture).unwrap_err();
    let guard = |text| refused(json!({"do": "setGuard", "transition": "@transition if !seen", "text": text}));
    assert_eq!(guard("sean").fixes[..2], ["Change to `seen`", "Declare `input bool sean`"]);
    assert_eq!(guard("seen and hit").fixes, ["Change to `&&`"]);
    assert_eq!(guard("seen go to Down state Extra if seen").message, "this is not just a condition");
    let mended = json!({"do": "addTransition", "source": "@state Fight", "target": "@state Down",
                        "guard": "seen and hit", "effects": "shot // Last.", "fixes": ["Change to `&&`"]});
    assert!(attempt(GUARD, mended).unwrap().contains("if seen && hit do shot // Last.\n      go to Down\n"));
    assert_eq!(guard("seen do shot").message, "this is not just a condition");
    for (gesture, reason) in [
        (json!({"do": "addItem", "parent": "@state Down", "text": "initial state Sneaked"}), "not an action"),
        (json!({"do": "setClauses", "state": "@state Down", "text": "state Sneaked"}), "not just clauses"),
        (json!({"do": "addState", "parent": "@scchart Guard", "name": "A }"}), "ASCII letters"),
        (json!({"do": "addState", "parent": "@scchart Guard", "name": "Down"}), "already a state"),
        (json!({"do": "delete", "at": "@state Down"}), "the property in line 1 needs `Down`"),
        (json!({"do": "delete", "at": "@item input bool seen"}), "`seen` is not declared"),
        (json!({"do": "move", "state": "@state Fight", "into": "@state Aim"}), "into itself"),
        (json!({"do": "wrap", "states": ["@state Fight", "@state Aim"], "name": "W"}), "one region"),
        (json!({"do": "extract", "state": "@state Down", "name": "W"}), "inside of its own"),
        (json!({"do": "setInitial", "state": {"kind": "state", "path": PATH, "line": 999, "column": 1}}), "no longer"),
    ] {
        let message = refused(gesture).message;
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn a_label_has_its_exact_text_and_completion() {
    let transition = serde_json::from_value(read(GUARD, json!("@transition if hit"))).unwrap();
    let found = parts(&workspace(GUARD), &transition).unwrap();
    assert_eq!((&*found.guard, &*found.effects), ("hit && hit.damage > 1", "pose = Pose.Aim; play(\"ouch\"); shot"));
    let first = |gesture| {
        let found = completions(&workspace(GUARD), PATH, &serde_json::from_value(read(GUARD, gesture)).unwrap());
        (u32::from(found.range.len()), found.items[0].label.clone())
    };
    assert_eq!(
        first(json!({"do": "setGuard", "transition": "@transition if !seen", "text": "hit.da‸"})),
        (2, "damage".into())
    );
    assert_eq!(
        first(json!({"do": "addItem", "parent": "@state Down", "text": "entry do pose = ‸"})),
        (0, "Pose.Walk".into())
    );
    assert_eq!(first(json!({"do": "setClauses", "state": "@state Down", "text": "‸"})), (0, "is".into()));
    let new = |guard, effects| json!({"do": "addTransition", "source": "@state Fight", "target": "@state Down", "guard": guard, "effects": effects});
    assert_eq!(first(new("‸", "")), (0, "seen".into()));
    assert_eq!(first(new("hit.‸", "pose =")), (0, "damage".into()));
    assert_eq!(first(new("seen", "pose = Pose.‸")), (0, "Walk".into()));
}
