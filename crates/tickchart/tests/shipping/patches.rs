//! What single edits do to saves and to running games.

use tickchart::{Backend, Chart, Error, LoadOptions, SaveOptions, Subscription, Unmapped, Value};

use crate::scene::{Scene, on_each, options};

const QUEST: &str = "scchart Quest {
  input signal talk
  output int wolves
  initial state Offered
  if talk do wolves = 4 go to Hunting
  state Hunting
  if talk go to Done
  final state Done
}";

fn replaced(source: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(source.to_owned(), |source, (old, new)| {
        assert!(source.contains(old), "{old}");
        source.replace(old, new)
    })
}

fn scene(source: &str) -> Scene {
    Scene::new(source, &options(Backend::Auto))
}

/// Plays, and goes on in the edited chart: once from a save, and once after a reload. Nothing may be lost.
fn patched(source: &str, play: impl Fn(&mut Scene), edits: &[(&str, &str)], test: impl Fn(&mut Scene)) {
    let edited = replaced(source, edits);
    on_each(source, |mut old| {
        play(&mut old);
        let mut new = scene(&edited);
        assert_eq!(new.chart.load_save(new.actor, &old.chart.save(old.actor).unwrap()).unwrap(), []);
        test(&mut new);
        assert_eq!(old.chart.reload_memory("other.sctx", &edited).unwrap(), []);
        test(&mut old);
    });
}

fn accept(scene: &mut Scene) {
    scene.tick(0.0).send("talk", &[]).tick(0.0);
}

const TILL: &str = "scchart Till {
  @Queued 4 input signal int coin
  output int paid
  during if coin do paid = paid * 10 + val(coin)
}";

/// Leaves 4, 5 and 6 waiting, around the end of the ring.
fn fill(scene: &mut Scene) {
    scene.tick(0.0);
    (1..=4).for_each(|coin| _ = scene.send("coin", &[coin.into()]));
    scene.tick(0.0).tick(0.0).tick(0.0).send("coin", &[5.into()]).send("coin", &[6.into()]);
}

#[test]
fn a_queue_carries_its_waiting_events() {
    for head in ["@Queued 8", "@Queued 3", ""] {
        patched(TILL, fill, &[("@Queued 4", head)], |scene| {
            assert_eq!(scene.tick(0.0).tick(0.0).tick(0.0).get("paid"), Value::Int(123_456));
        });
    }
}

#[test]
fn a_delayed_queue_carries_its_waiting_events() {
    let source = "scchart Echo { input signal call  @Queued 4 delayed signal int echo  output int heard
      during if call do echo(1); echo(2); echo(3)
      during if echo do heard = heard * 10 + val(echo) }";
    let play = |scene: &mut Scene| {
        _ = scene.tick(0.0).send("call", &[]).tick(0.0).tick(0.0).tick(0.0).send("call", &[]).tick(0.0)
    };
    patched(source, play, &[("@Queued 4", "@Queued 8")], |scene| {
        assert_eq!(scene.tick(0.0).tick(0.0).tick(0.0).tick(0.0).get("heard"), Value::Int(123_123));
    });
}

#[test]
fn a_save_is_refused_whole_if_an_event_has_no_place() {
    let (mut old, mut new) = (scene(TILL), scene(&TILL.replace("@Queued 4", "@Queued 2")));
    fill(&mut old);
    let save = old.chart.save(old.actor).unwrap();
    let Err(Error::SaveDoesNotFit { unmapped, .. }) = new.chart.load_save(new.actor, &save) else { panic!() };
    assert_eq!((&unmapped[..], new.get("paid")), (&[Unmapped::Event("coin".into())][..], Value::Int(0)));
    assert_eq!(new.chart.load_save_as(new.actor, &save, SaveOptions::LOSSY, |entity| entity).unwrap(), unmapped);
    assert_eq!(new.tick(0.0).tick(0.0).tick(0.0).get("paid"), Value::Int(12_345));
}

#[test]
fn a_refusal_gives_the_line_to_add() {
    let (mut old, mut new) = (scene(QUEST), scene(&QUEST.replace("Hunting", "Tracking")));
    accept(&mut old);
    let save = old.chart.save(old.actor).unwrap();
    let message = new.chart.load_save(new.actor, &save).unwrap_err().to_string();
    assert!(message.contains("give `@Was \"Hunting\"` to the state that takes its place"), "{message}");
    let mut other = scene(&QUEST.replace("Quest", "Errand"));
    let message = other.chart.load_save(other.actor, &save).unwrap_err().to_string();
    assert!(message.contains("give it `@Was \"Quest\"`"), "{message}");
}

#[test]
fn arrays_keep_their_indices_and_new_elements_start_as_declared() {
    let source = "scchart Map { input int grid[2][3]  output int sum
      initial state S { int near[2] = {1, 2}  during do sum = near[0] + near[1] } }";
    let play = |scene: &mut Scene| _ = scene.set("grid[1][0]", 7).tick(0.0);
    let edits =
        [("[2][3]", "[2][4]"), ("[2] = {1, 2}", "[3] = {5, 5, 30}"), ("+ near[1]", "+ near[1] + near[2]; near[0]++")];
    patched(&source.replace("near[1] }", "near[1]; near[1] = 2 }"), play, &edits, |scene| {
        assert_eq!(["grid[1][0]", "grid[0][3]"].map(|name| scene.get(name)), [7, 0].map(Value::Int));
        assert_eq!(scene.tick(0.0).get("sum"), Value::Int(33));
    });
}

#[test]
fn a_value_that_the_new_chart_only_reads_is_saved_again() {
    let source = "scchart Door { input signal take  output bool hasKey  during if take do hasKey = true }";
    let play = |scene: &mut Scene| _ = scene.tick(0.0).send("take", &[]).tick(0.0);
    let edit = [("during if take do hasKey = true", "")];
    patched(source, play, &edit, |old| {
        let mut next = scene(&replaced(source, &edit));
        next.chart.load_save(next.actor, &old.chart.save(old.actor).unwrap()).unwrap();
        assert_eq!(next.get("hasKey"), Value::Bool(true));
    });
}

#[test]
fn a_time_keeps_its_length_in_another_unit() {
    let source = "@TimeUnit ms\nscchart Fuse { initial state Lit  if after(2000) go to Out  state Out }";
    patched(
        source,
        |scene| _ = scene.tick(0.0).tick(1.5),
        &[("@TimeUnit ms", ""), ("2000", "2")],
        |scene| {
            assert_eq!([scene.tick(0.25).active(), scene.tick(0.25).active()], ["Lit", "Out"]);
        },
    );
}

#[test]
fn regions_without_names_are_known_by_what_is_in_them() {
    let region =
        |signal: &str| format!("region {{ initial state Off  if {signal} do {signal}Seen = true go to On  state On }}");
    let source = format!(
        "scchart Trap {{ input signal a, b, c  output bool aSeen, bSeen, cSeen\n{}\n{} }}",
        region("a"),
        region("b")
    );
    let play = |scene: &mut Scene| _ = scene.tick(0.0).send("a", &[]).tick(0.0);
    patched(&source, play, &[(&region("a"), &(region("c") + &region("a")))], |scene| {
        assert_eq!(scene.active(), "Off On Off")
    });
    patched(&source, play, &[(&region("a"), ""), (&region("b"), &(region("b") + &region("a")))], |scene| {
        assert_eq!(scene.active(), "Off On")
    });
    let named = |signal| region(signal).replace("region", &format!("region Of_{signal}")).replace("true", "!false");
    patched(&source, play, &[(&region("a"), &named("b")), (&region("b"), &named("a"))], |scene| {
        assert_eq!(scene.active(), "Off On")
    });
}

#[test]
fn what_has_moved_is_found_by_its_name() {
    let edits =
        [("go to Hunting", "go to Active"), ("state Hunting", "state Active { initial state Idle  state Hunting }")];
    patched(QUEST, accept, &edits, |scene| assert_eq!(scene.active(), "Active.Hunting"));

    let source = "scchart Edge { input bool pressed  output int edges
      initial state S { bool held  during do held = pressed; edges += held && !pre(held) ? 1 : 0 } }";
    let play = |scene: &mut Scene| _ = scene.tick(0.0).tick(0.0).set("pressed", true).tick(0.0);
    let outwards = [("bool held", ""), ("output int edges", "output int edges  bool held")];
    let test = |scene: &mut Scene| assert_eq!(scene.tick(0.0).get("edges"), Value::Int(1));
    patched(source, play, &outwards, test);
    patched(&replaced(source, &outwards), play, &[("bool held", ""), ("S {", "S { bool held")], test);
}

#[test]
fn a_final_state_that_gains_a_way_out_goes_on() {
    let play = |scene: &mut Scene| {
        accept(scene);
        assert!(
            scene.send("talk", &[]).tick(0.0).get("wolves") == 4.into()
                && scene.chart.is_finished(scene.actor).unwrap()
        );
    };
    patched(QUEST, play, &[("final state Done", "state Done  if talk go to Sequel  state Sequel")], |scene| {
        assert_eq!(scene.send("talk", &[]).tick(0.0).active(), "Sequel");
    });
    patched(QUEST, play, &[("state Done", "state Done { initial state Paid }")], |scene| {
        assert!(scene.chart.is_finished(scene.actor).unwrap() && scene.active() == "Done.Paid");
    });
}

#[test]
fn former_names_carry_everything_that_has_a_name() {
    let source = "scchart Guard {
      enum Mood { Calm, Angry }
      input signal hit(int damage, bool isCritical)
      @Param input float speed = 1
      output ref Mood mood
      output int health = 9
      region Mind { initial state Idle  if hit do mood = Mood.Angry go to Chase  state Chase  state Search }
      during if hit do health -= hit.damage
    }";
    let play = |scene: &mut Scene| {
        scene
            .set("speed", 3.0)
            .tick(0.0)
            .send("hit", &[2.into(), false.into()])
            .tick(0.0)
            .send("hit", &[4.into(), false.into()]);
    };
    let edited = r#"@Was "Guard" scchart Sentry {
      enum Temper { Sleepy, Calm, @Was "Angry" Cross }
      @Was "hit" input signal struck(bool isCritical, @Was "damage" int amount)
      @Was "speed" @Param input float pace = 1
      @Was "mood" output ref Temper temper
      @Was "health" output int life = 9
      @Was "Mind" region Brain { initial state Idle  @Was "Search", "Chase" state Hunt }
      during if struck do life -= struck.amount
    }"#;
    patched(source, play, &[(source, edited)], |scene| {
        assert_eq!(scene.tick(0.0).active(), "Hunt");
        assert_eq!(
            ["pace", "speed", "temper", "life"].map(|name| scene.get(name)),
            [3.0.into(), 3.0.into(), 2.into(), 3.into()]
        );
    });
}

#[test]
fn a_subscription_follows_a_renamed_state() {
    let (mut scene, mut subscription) = (scene(QUEST), Subscription::default());
    subscription.states = vec![scene.chart.find_state("Hunting").unwrap()];
    scene.chart.subscribe(subscription).unwrap();
    let renamed =
        replaced(QUEST, &[("state Hunting", "@Was \"Hunting\" state Tracking"), ("to Hunting", "to Tracking")]);
    scene.chart.reload_memory("test.sctx", renamed).unwrap();
    accept(&mut scene);
    assert_eq!(scene.events(), "+Tracking");
}

#[test]
fn a_misplaced_former_name_is_an_error() {
    for line in ["@Was output int a", r#"@Was "x" output int a, b"#, r#"initial state A  @Was "x" go to A"#] {
        let error = Chart::load_memory("c.sctx", format!("scchart C {{\n{line}\n}}"), &LoadOptions::default())
            .map(drop)
            .unwrap_err();
        assert!(error.to_string().starts_with("c.sctx:2:") && error.to_string().contains("error[was]"), "{error}");
    }
    let error = Chart::load_memory("c.fsm", "[STATE_0]\nSTATE = NEW\n[WAS]\nOLD = NEW", &LoadOptions::default())
        .map(drop)
        .unwrap_err();
    assert!(error.to_string().starts_with("c.fsm:4:1: error[was]"), "{error}");
}

#[test]
fn a_save_holds_a_parameter_only_if_the_game_overrode_it() {
    let source = "scchart Wolf { @Param input float speed = 1  @Param input float bite = 1 }";
    let spawn = |tuned: f64| {
        let mut scene = scene(source);
        for name in ["speed", "bite"] {
            scene.chart.tune(scene.actor, scene.chart.find_var(name).unwrap(), tuned).unwrap();
        }
        scene
    };
    let mut old = spawn(100.0);
    old.tick(0.0).set("bite", 7.0);
    let (save, mut new) = (old.chart.save(old.actor).unwrap(), spawn(150.0));
    for _ in 0..2 {
        new.chart.load_save(new.actor, &save).unwrap();
        assert_eq!([new.get("speed"), new.get("bite")], [150.0, 7.0].map(Value::Float));
        // What was overridden after the save does not outlast loading it.
        new.tick(0.0).set("speed", 2.0);
    }
    let mut unstarted = scene(source);
    unstarted.set("speed", 3.0).set("bite", 3.0);
    unstarted.chart.load_save(unstarted.actor, &save).unwrap();
    assert_eq!([unstarted.get("speed"), unstarted.get("bite")], [3.0, 7.0].map(Value::Float));
}

#[test]
fn resume_actions_run_after_a_save_and_not_after_a_rollback() {
    let source = "scchart Walker {
      extern void walk(int spot)
      input signal resume
      output int goal
      resume do walk(0)
      initial state Idle { resume do walk(1) }
      if resume do goal = 5 go to Trip
      state Trip { resume if goal > 0 do walk(goal)  initial state Step { resume do walk(2) } }
    }";
    on_each(source, |mut scene| {
        scene.tick(0.0).send("resume", &[]).tick(0.0);
        let Scene { chart, actor } = &mut scene;
        let (save, snapshot, checkpoint) = (chart.save(*actor).unwrap(), chart.snapshot(), chart.checkpoint().unwrap());
        chart.restore(&checkpoint).unwrap();
        chart.restore_snapshot(&snapshot).unwrap();
        chart.load_save_as(*actor, &save, SaveOptions::QUIET, |entity| entity).unwrap();
        chart.reload_memory("test.sctx", source).unwrap();
        assert_eq!(scene.collect().events(), "");
        scene.chart.load_save(scene.actor, &save).unwrap();
        assert_eq!(scene.collect().events(), "walk()[Int(0)] ~Trip walk()[Int(5)] ~Step walk()[Int(2)]");
    });
}
