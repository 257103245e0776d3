//! `verify`, and the coverage of `test`.

use std::path::Path;

use crate::{Folder, Output};

const QUEST: &str = "scchart Quest {
  input signal talk, drop
  bool hasKey = true
  initial state Started
  if drop do hasKey = false go to Started
  if talk && hasKey go to Rewarded
  final state Rewarded
}
";

fn example(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(name)).unwrap()
}

fn verify(folder: &Folder, arguments: &[&str]) -> Output {
    Output::of(folder.command("verify").args(arguments).output().unwrap())
}

#[test]
fn the_properties_of_each_example_hold_and_a_seeded_bug_breaks_them() {
    // Only SCCharts can state a property in the file.
    let cases: [(_, &[&str], _, _); 15] = [
        ("boss.sctx", &[], "do defeated(hit.by) go", "go"),
        ("character.sctx", &[], "standClip; heading = vec2(0, 0)", "standClip"),
        ("combo.sctx", &[], "30)\n      join to Ready", "30)"),
        ("door.sctx", &[], "use && !locked", "use"),
        ("elevator.sctx", &[], "if after(0.5) go to Closed", "if after(0.5) do doorsOpen = true go to Closed"),
        ("enemy.sctx", &[], "Combat while(seesPlayer)", "Combat when(seesPlayer)"),
        ("guard.sctx", &[], "rounds > 0", "rounds >= 0"),
        ("hunter.sctx", &[], "quarry = null; ", ""),
        ("player.sctx", &[], "exit do striking = false", ""),
        ("rolling_ball.sctx", &[], "-strongestPush, ", "-2 * strongestPush, "),
        ("squad.sctx", &[], "length < tokens", "length <= tokens"),
        ("light_bulb.scxml", &["--invariant", "usesLeft >= 0"], "usesLeft > 0", "usesLeft >= 0"),
        ("diver.scmx", &["--goal", "OnDeck"], r#"<transition event="climb" target="OnDeck"/>"#, ""),
        (
            "stair_light.fsm",
            &["--ltl", "G(in(FLICKER) && X(VOLTS >= 200) -> X !in(FLICKER))"],
            "200\nOUTPUT_STATE_0 = POP",
            "220\nOUTPUT_STATE_0 = POP",
        ),
        (
            "miner.behavior",
            &["--invariant", "in(Shelter) -> loads >= 0", "--range", "loads=-3..3"],
            "loads + 1",
            "loads - 1",
        ),
    ];
    for (name, property, right, wrong) in cases {
        let (text, arguments) = (example(name), [&[name, "--dt", "1/4", "--trace", "bug.jsonl"], property].concat());
        let proof = verify(&Folder::new().with(name, &text), &arguments);
        assert!(proof.stdout.starts_with("holds: ") && proof.status == 0 && proof.stderr.is_empty(), "{proof:#?}");

        assert!(text.contains(right), "{name} lacks `{right}`");
        let folder = Folder::new().with(name, text.replace(right, wrong));
        let refuted = verify(&folder, &arguments);
        assert!(refuted.status == 1 && refuted.stdout.contains("fails: "), "{name}: {refuted:#?}");
        assert_eq!(folder.run(&format!("test {name} bug.jsonl")).status, 0, "{name}");
    }
}

#[test]
fn the_manual_shows_what_is_printed_for_the_door() {
    let manual = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/verify.md")).unwrap();
    let fixed = example("door.sctx");
    for text in [fixed.replace("use && !locked", "use"), fixed] {
        let printed = verify(&Folder::new().with("door.sctx", text), &["door.sctx", "--trace", "bug.jsonl"]).stdout;
        assert!(manual.contains(&printed), "{printed}");
    }
}

#[test]
fn a_formula_fails_on_a_loop_until_the_host_is_fair() {
    let (folder, formula) = (Folder::new(), ["lamp.sctx", "--ltl", "G F lit"]);
    let unfair = verify(&folder, &formula);
    unfair.fails(1, "lamp.sctx:1:9: error: this does not hold: G F lit");
    assert!(unfair.stdout.contains("loop:"), "{unfair:#?}");
    let fair = verify(&folder, &[&formula[..], &["--fair", "press"]].concat()).fine();
    assert!(fair.starts_with("holds: ") && fair.contains("dt 1/60") && fair.contains("`press` again and again"));
}

#[test]
fn a_survey_finds_a_soft_lock_a_dead_transition_and_a_fault() {
    let locked = verify(&Folder::new().with("quest.sctx", QUEST), &["quest.sctx"]);
    locked.fails(1, "quest.sctx:1:9: error: this does not hold: the chart can always still reach its end");
    assert!(locked.stdout.contains("takes 1 tick") && locked.stdout.contains("drop"), "{locked:#?}");

    let chart = "scchart Share {\n  input int heads\n  output int each\n  initial state A\n  \
                 if heads < 3 do each = 6 / heads go to A\n  if heads == 1 go to B\n  state B\n}\n";
    let surveyed = verify(&Folder::new().with("share.sctx", chart), &["share.sctx"]);
    assert_eq!(surveyed.status, 1);
    for part in ["share.sctx:7:9: error: ", "can never be reached", "share.sctx:5:", "is never raised"] {
        assert!(surveyed.stderr.contains(part), "{part}: {surveyed:#?}");
    }
}

#[test]
fn a_search_that_cannot_finish_is_undecided_and_names_the_cause() {
    let chart = "scchart Count { output int n  during do n += 2 }";
    let folder = Folder::new().with("count.sctx", chart);
    let output = verify(&folder, &["count.sctx", "--invariant", "n != 7", "--max-ticks", "5000"]);
    assert!(output.status == 3 && output.stdout.starts_with("undecided: "), "{output:#?}");
    assert!(output.stdout.contains("--range n=LOW..HIGH"), "{output:#?}");
}

#[test]
fn a_mistake_points_into_the_formula_and_an_idle_premise_gets_a_warning() {
    let folder = Folder::new();
    let misspelt = verify(&folder, &["lamp.sctx", "--invariant", "lit -> in(Onn)"]);
    misspelt.fails(1, "--invariant:1:11: error: ");
    assert!(misspelt.stderr.contains("`On`") && misspelt.stdout.is_empty(), "{misspelt:#?}");
    let idle = verify(&folder, &["lamp.sctx", "--invariant", "lit && in(Off) -> false"]);
    idle.fails(0, "lamp.sctx:1:9: warning: the premise `lit && in(Off)` is never true");
}

#[test]
fn the_game_leaves_assigned_scxml_data_alone_unless_it_has_a_range() {
    let folder = Folder::new().with("bulb.scxml", example("light_bulb.scxml"));
    let arguments = ["bulb.scxml", "--invariant", "usesLeft <= 2"];
    assert!(verify(&folder, &arguments).fine().contains("the game never setting `usesLeft`, `brightness`"));
    assert_eq!(verify(&folder, &[&arguments[..], &["--range", "usesLeft=0..3"]].concat()).status, 1);
}

#[test]
fn generated_traces_cover_what_the_others_miss() {
    let folder = Folder::new().with("lamp.jsonl", "{}\n");
    let before = folder.run("test lamp.sctx --coverage").fine();
    assert!(before.contains("lamp.sctx:8:9: ") && before.ends_with("1 of 2 states, 0 of 2 transitions\n"), "{before}");
    folder.run("test lamp.sctx --generate traces").fine();
    let after = folder.run("test lamp.sctx traces/lamp-1.jsonl --coverage").fine();
    assert!(after.ends_with("coverage: 2 of 2 states, 2 of 2 transitions\n"), "{after}");
}

#[test]
fn a_squad_of_three_never_has_more_attackers_than_tokens() {
    let folder = Folder::new().with("squad.sctx", example("squad.sctx")).with("enemy.sctx", example("enemy.sctx"));
    let attackers = "count(in(Enemy1.Attack), in(Enemy2.Attack), in(Enemy3.Attack)) <= Squad.tokens";
    let actors = ["squad.sctx", "enemy.sctx", "enemy.sctx", "enemy.sctx", "--link", "squad=Squad"];
    let proof = verify(&folder, &[&actors[..], &["--invariant", attackers]].concat());
    assert!(proof.stdout.starts_with("holds: ") && proof.status == 0, "{proof:#?}");
}

#[test]
fn a_counterexample_of_several_actors_is_a_trace_of_the_linked_chart() {
    let source = "scchart Echo { input entity peer  input signal shout, ping  output int heard
      during if shout do send ping to peer  during if ping do heard++ }";
    let folder = Folder::new().with("echo.sctx", source);
    let twice =
        ["echo.sctx", "echo.sctx", "--link", "peer=Echo1", "--invariant", "Echo1.heard < 2", "--trace", "bug.jsonl"];
    assert!(verify(&folder, &twice).stderr.contains("add --linked actors.tick"));
    assert!(verify(&folder, &[&twice[..6], &["--events", "2"]].concat()).stderr.contains("--events is for one chart"));

    let refuted = verify(&folder, &[&twice[..], &["--linked", "both.tick"]].concat());
    assert!(refuted.status == 1 && refuted.stdout.contains("Echo1.shout, Echo2.shout"), "{refuted:#?}");
    assert!(refuted.stdout.contains("tickchart studio both.tick --trace bug.jsonl"), "{refuted:#?}");
    let replay = Output::of(folder.command("test").args(["both.tick", "bug.jsonl"]).output().unwrap());
    assert_eq!(replay.stdout, "bug.jsonl: ok, 2 ticks\n");
}

#[test]
fn no_output_replaces_an_input() {
    let folder = Folder::new();
    folder.run("build lamp.sctx -o lamp.tick").fine();
    let built = folder.read("lamp.tick");
    for arguments in ["verify lamp.sctx lamp.tick --linked ./lamp.tick", "build lamp.tick -o ./lamp.tick"] {
        folder.run(arguments).fails(2, "error: cannot write ./lamp.tick: it is one of the chart's source files");
    }
    assert_eq!(folder.read("lamp.tick"), built);
}

#[cfg(unix)]
#[test]
fn a_trace_does_not_replace_an_import_behind_a_link() {
    let folder = Folder::new().with("hall.sctx", "import \"lamp\" scchart Hall { initial state Dark }");
    std::os::unix::fs::symlink("lamp.sctx", folder.0.path().join("bug.jsonl")).unwrap();
    folder.run("verify hall.sctx --invariant false --trace bug.jsonl").fails(2, "error: cannot write bug.jsonl: it is");
    assert_eq!(folder.read("lamp.sctx").unwrap(), super::LAMP.as_bytes());
}
