//! Hot reload and saves.

use tickchart::{Backend, Error, SaveOptions, Subscription, Unmapped, Value};

use crate::scene::{Scene, on_each, options};

const BOSS: &str = r#"scchart Boss {
  const int LIMIT = 3
  enum Mood { Calm, Angry, Tired }
  @Param input float speed = 2.0
  @Param input float reach = 1.0
  input entity target
  input int slots[3]
  input signal poke, roar
  output signal stomp
  output ref Mood mood
  output int pokes, limit
  during do limit = LIMIT
  initial state Sleep
  if poke do pokes++; mood = Mood.Angry go to Fight
  state Fight {
    clock t
    region Arms {
      initial state Swing
      if poke do stomp go to Smash
      state Smash
    }
    region Legs { initial state Stand if t >= 1.0 go to Walk state Walk }
  }
}"#;

fn fighting(mut scene: Scene) -> Scene {
    scene
        .set("speed", 5.0)
        .set("target", 42u64)
        .set("slots[1]", 8)
        .tick(0.0)
        .send("poke", &[])
        .tick(0.0)
        .send("poke", &[])
        .tick(0.75);
    scene
}

/// Tests that an edit has the same outcome by hot reload as by a save from before it.
fn after_edits(edits: &[(&str, &str)], test: impl Fn(&mut Scene, Vec<Unmapped>)) {
    let edited = edits.iter().fold(BOSS.to_owned(), |source, (old, new)| {
        assert!(source.contains(old), "{old}");
        source.replace(old, new)
    });
    on_each(BOSS, |scene| {
        let (mut scene, mut patched) = (fighting(scene), Scene::new(&edited, &options(Backend::Auto)));
        let (save, mut as_reload) = (scene.chart.save(scene.actor).unwrap(), SaveOptions::LOSSY);
        as_reload.is_quiet = true;
        let unmapped = patched.chart.load_save_as(patched.actor, &save, as_reload, |entity| entity).unwrap();
        test(patched.collect(), unmapped);
        let unmapped = scene.chart.reload_memory("test.sctx", &edited).unwrap_or_else(|error| panic!("{error}"));
        test(scene.collect(), unmapped);
    });
}

#[test]
fn the_same_source_changes_nothing() {
    let snapshot = |scene: &Scene| scene.chart.snapshot_instance(scene.actor).unwrap();
    let expected = snapshot(&fighting(Scene::new(BOSS, &options(Backend::Auto))));
    after_edits(&[], |scene, unmapped| {
        assert_eq!((unmapped, scene.events()), (vec![], String::new()));
        assert_eq!(snapshot(scene), expected);
    });
}

#[test]
fn states_clocks_and_enums_carry_over_by_name() {
    let edits = [
        ("initial state Sleep", "state New\ninitial state Sleep"),
        ("state Smash", "state Grab state Smash"),
        ("Calm, Angry", "Sad, Calm, Angry"),
    ];
    after_edits(&edits, |scene, unmapped| {
        assert_eq!((unmapped, scene.time_in("Fight")), (vec![], 0.75));
        assert_eq!([scene.get("mood"), scene.get("pokes")], [Value::Int(2), Value::Int(1)]);
        assert_eq!(scene.tick(0.25).active(), "Fight.Smash Fight.Walk");
    });
}

#[test]
fn a_removed_state_falls_back_and_a_new_region_starts() {
    let edits =
        [("Smash", "Slam"), ("region Legs", "region Tail { initial state Wag { initial state Up } } region Legs")];
    after_edits(&edits, |scene, unmapped| {
        assert!(matches!(&unmapped[..], [Unmapped::State(key)] if key.ends_with("Smash")), "{unmapped:?}");
        assert_eq!(
            (scene.events(), scene.active()),
            ("+Swing +Wag +Up".into(), "Fight.Swing Fight.Wag.Up Fight.Stand".into())
        );
    });
    after_edits(&[("Fight", "Brawl")], |scene, _| assert_eq!(scene.active(), "Brawl.Smash Brawl.Stand"));
}

#[test]
fn defaults_and_constants_follow_the_source_unless_overridden() {
    after_edits(&[("= 2.0", "= 3.0"), ("reach = 1.0", "reach = 4.0"), ("LIMIT = 3", "LIMIT = 9")], |scene, _| {
        scene.tick(0.0);
        assert_eq!(["speed", "reach", "limit"].map(|name| scene.get(name)), [5.0.into(), 4.0.into(), 9.into()]);
    });
}

#[test]
fn new_variables_get_their_initial_values() {
    let edits = [
        ("pokes, limit", "pokes, limit, armour = 7, seen"),
        ("clock t", "clock t int rage = 11 during do rage++; seen = rage"),
    ];
    after_edits(&edits, |scene, _| {
        assert_eq!(scene.events(), "");
        scene.tick(0.0);
        assert_eq!(["armour", "seen", "pokes"].map(|name| scene.get(name)), [7, 12, 1].map(Value::Int));
    });
}

#[test]
fn what_has_no_place_is_reported() {
    after_edits(&[("input entity target", "input bool target"), ("Angry", "Cross")], |scene, mut unmapped| {
        unmapped.sort();
        let [Unmapped::Variable(variable), Unmapped::Value(value)] = &unmapped[..] else { panic!("{unmapped:?}") };
        assert!(variable.ends_with("target") && value.ends_with("mood"));
        assert_eq!([scene.get("target"), scene.get("mood")], [false.into(), 0.into()]);
    });
}

#[test]
fn ids_survive_a_reload_or_go_stale_for_good() {
    on_each(BOSS, |scene| {
        let Scene { mut chart, actor } = fighting(scene);
        let [pokes, target, second, third] =
            ["pokes", "target", "slots[1]", "slots[2]"].map(|name| chart.find_var(name).unwrap());
        let [poke, roar, stomp] = ["poke", "roar", "stomp"].map(|name| chart.find_signal(name).unwrap());
        let mut subscription = Subscription::default();
        (subscription.emissions, subscription.states) = (true, vec![chart.find_state("Fight.Smash").unwrap()]);
        chart.subscribe(subscription).unwrap();
        let edited = BOSS.replace("input entity target", "input signal yawn, cough").replace("poke, roar", "poke");
        let edited =
            edited.replace("slots[3]", "slots[2]").replace("initial state Sleep", "state New initial state Sleep");
        chart.reload_memory("test.sctx", edited).unwrap();
        assert_eq!([pokes, second].map(|var| chart.get(actor, var).unwrap()), [Value::Int(1), Value::Int(8)]);
        assert!(matches!(chart.get(actor, third), Err(Error::InvalidId(_))));
        assert!(matches!(chart.send(actor, roar, &[]), Err(Error::InvalidId(_))));
        let mut scene = Scene { chart, actor };
        scene.force("Fight.Swing").chart.send(actor, poke, &[]).unwrap();
        assert_eq!(
            (scene.tick(0.0).events().as_str(), scene.chart.find_signal("stomp").unwrap()),
            ("!stomp +Smash", stomp)
        );
        scene.chart.reload_memory("test.sctx", BOSS).unwrap();
        assert!(matches!(scene.chart.get(actor, target), Err(Error::InvalidId(_))));
        assert_ne!(scene.chart.find_var("target").unwrap(), target);
    });
}

#[test]
fn a_broken_edit_leaves_the_old_chart_running() {
    on_each(BOSS, |scene| {
        let mut scene = fighting(scene);
        let error = scene.chart.reload_memory("test.sctx", BOSS.replace("go to Walk", "go to Wlak")).unwrap_err();
        assert!(
            matches!(&error, Error::Compile(diagnostics) if diagnostics.to_string().contains("test.sctx:22:")),
            "{error}"
        );
        assert_eq!(scene.tick(0.25).active(), "Fight.Smash Fight.Walk");
    });
}

#[test]
fn the_host_can_remap_saved_entities() {
    on_each(BOSS, |scene| {
        let mut scene = fighting(scene);
        let save = scene.chart.save(scene.actor).unwrap();
        scene.chart.load_save_with(scene.actor, &save, |entity| entity + 100).unwrap();
        assert_eq!((scene.get("target"), scene.time_in("Fight")), (Value::Entity(142), 0.75));
    });
}
