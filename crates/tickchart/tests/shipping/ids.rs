//! An id survives a reload, follows what it stands for, or goes stale for good.

use std::collections::HashSet;
use std::fmt::Debug;

use tickchart::{Chart, Error, EventKind, Instance, LoadOptions, Result, StateId, Subscription, Value, ValueType};

const GUARD: &str = r#"scchart Guard {
  input signal whistle
  input signal hit(int damage)
  output signal shout
  input vec2 aim
  input int ammo[3] = {4, 5, 6}
  output int health = 9
  extern bark(int loudness)
  extern growl()
  initial state Idle
  if hit do health -= hit.damage; shout; bark(1) go to Alert
  if whistle do growl() go to Asleep
  state Alert {
    initial state Search
    state Chase
  }
  state Asleep
}"#;

/// The same things in another order, with more before each. `Chase` has left `Alert`.
const RENAMED: &str = r#"scchart Guard {
  input signal knock
  output signal yawn
  @Was "shout" output signal yell
  @Was "hit" input signal struck(int damage)
  @Was "health" output int life = 9
  @Was "ammo" input int rounds[3] = {4, 5, 6}
  @Was "aim" input vec2 facing
  extern sniff()
  extern bark(int loudness)
  state Dozing
  if knock do sniff(); yawn go to Idle
  state Chase
  @Was "Alert" state Wary { initial state Search }
  initial state Idle
  if struck do life -= struck.damage; yell; bark(1) go to Wary
}"#;

fn load(source: &str) -> (Chart, Instance) {
    let mut options = LoadOptions::default();
    options.time_in_state = true;
    let mut chart = Chart::load_memory("guard.sctx", source, &options).unwrap();
    let guard = chart.create().unwrap();
    chart.start(guard).unwrap();
    (chart, guard)
}

fn reload(chart: &mut Chart, source: &str) {
    chart.reload_memory("guard.sctx", source).unwrap_or_else(|error| panic!("{error}"));
}

#[track_caller]
fn assert_stale(result: Result<impl Debug>, subject: &str) {
    let expected = format!("a reload removed or changed the {subject}, so this id of it is stale");
    assert!(matches!(&result, Err(Error::InvalidId(message)) if *message == expected), "{result:?}");
}

#[test]
fn ids_follow_what_is_renamed_moved_or_reordered() {
    let (mut chart, guard) = load(GUARD);
    let [idle, alert, search, chase] =
        ["Idle", "Alert", "Alert.Search", "Alert.Chase"].map(|name| chart.find_state(name).unwrap());
    let [hit, shout] = ["hit", "shout"].map(|name| chart.find_signal(name).unwrap());
    let [health, round, y] = ["health", "ammo[1]", "aim.y"].map(|name| chart.find_var(name).unwrap());
    let bark = chart.interface().find_function("bark").unwrap()[0].id;
    reload(&mut chart, RENAMED);

    let states = ["Idle", "Wary", "Wary.Search", "Chase"].map(|name| chart.find_state(name).unwrap());
    assert_eq!(states, [idle, alert, search, chase]);
    assert_eq!(["struck", "yell"].map(|name| chart.find_signal(name).unwrap()), [hit, shout]);
    assert_eq!(["life", "rounds[1]", "facing.y"].map(|name| chart.find_var(name).unwrap()), [health, round, y]);
    assert_eq!(chart.interface().state(search).unwrap().parent, Some(alert));
    assert_eq!([&chart.signals()[shout.index()].name, &chart.functions()[bark.index()].name], ["yell", "bark"]);

    chart.subscribe(Subscription::all()).unwrap();
    chart.send(guard, hit, &[2.into()]).unwrap();
    chart.tick_all(0.0).unwrap();
    let events: Vec<_> = chart.events().iter().map(|event| event.kind).collect();
    let expected = [
        EventKind::Exited(idle),
        EventKind::Emitted(shout),
        EventKind::Call(bark),
        EventKind::Entered(alert),
        EventKind::Entered(search),
    ];
    assert!(expected.iter().all(|kind| events.contains(kind)), "{events:?}");
    let taken = events.iter().find_map(|kind| if let EventKind::Transition(id) = kind { Some(id) } else { None });
    let taken = &chart.transitions()[taken.unwrap().index()];
    assert_eq!([taken.source, taken.target], [idle, alert]);
    assert_eq!(chart.active_states(guard).unwrap().collect::<Vec<_>>(), [alert, search]);
    assert_eq!(chart.get(guard, health).unwrap(), Value::Int(7));

    chart.force(guard, chase).unwrap();
    chart.tick_all(0.5).unwrap();
    assert_eq!(chart.innermost_states(guard).unwrap().collect::<Vec<_>>(), [chase]);
    assert!(chart.is_active(guard, chase).unwrap() && chart.time_in_state(guard, chase).unwrap() == 0.5);

    // Taking the edit back takes the ids back too.
    reload(&mut chart, GUARD);
    assert_eq!([chart.find_state("Alert").unwrap(), chart.find_state("Alert.Chase").unwrap()], [alert, chase]);
    assert_eq!((chart.find_signal("hit").unwrap(), chart.find_var("health").unwrap()), (hit, health));
}

#[test]
fn the_id_of_what_is_gone_stays_stale_when_its_name_comes_back() {
    let (mut chart, guard) = load(GUARD);
    let (asleep, whistle) = (chart.find_state("Asleep").unwrap(), chart.find_signal("whistle").unwrap());
    let (present, growl) =
        (chart.find_var("whistle").unwrap(), chart.interface().find_function("growl").unwrap()[0].id);
    for source in [RENAMED, GUARD] {
        reload(&mut chart, source);
        assert_stale(chart.force(guard, asleep), "state `Asleep`");
        assert_stale(chart.is_active(guard, asleep), "state `Asleep`");
        assert_stale(chart.send(guard, whistle, &[]), "signal `whistle`");
        assert_stale(chart.get(guard, present), "variable `whistle`");
        assert_stale(chart.function(growl), "function `growl`");
        let mut subscription = Subscription::default();
        subscription.states = vec![asleep];
        assert_stale(chart.subscribe(subscription), "state `Asleep`");
    }
    chart.send(guard, chart.find_signal("whistle").unwrap(), &[]).unwrap();
    chart.tick_all(0.0).unwrap();
    assert!(chart.is_active(guard, chart.find_state("Asleep").unwrap()).unwrap());
}

#[test]
fn another_type_makes_an_id_stale() {
    let (mut chart, guard) = load(GUARD);
    let (hit, bark) = (chart.find_signal("hit").unwrap(), chart.interface().find_function("bark").unwrap()[0].id);
    let [health, x] = ["health", "aim.x"].map(|name| chart.find_var(name).unwrap());
    let floats = GUARD.replace("int damage", "float damage").replace("int health", "float health");
    reload(&mut chart, &floats.replace("int loudness", "float loudness").replace("vec2", "vec3"));
    assert_stale(chart.send(guard, hit, &[1.into()]), "signal `hit`");
    assert_stale(chart.function(bark), "function `bark`");
    assert_stale(chart.get(guard, health), "variable `health`");
    assert_stale(chart.get(guard, x), "variable `aim`");
}

#[test]
fn an_element_that_an_array_has_lost_stays_stale() {
    let (mut chart, guard) = load(GUARD);
    let [second, third] = ["ammo[1]", "ammo[2]"].map(|name| chart.find_var(name).unwrap());
    for source in [&GUARD.replace("ammo[3] = {4, 5, 6}", "ammo[2]"), GUARD] {
        reload(&mut chart, source);
        assert_eq!(chart.get(guard, second).unwrap(), Value::Int(5));
        assert_stale(chart.get(guard, third), "variable `ammo`");
    }
}

#[test]
fn an_id_goes_with_its_value_when_a_new_variable_takes_the_old_name() {
    let (mut chart, guard) = load("scchart C { input int a = 1 }");
    let a = chart.find_var("a").unwrap();
    chart.set(guard, a, 7).unwrap();
    for _ in 0..2 {
        reload(&mut chart, r#"scchart C { input int a = 2  @Was "a" input int b = 3 }"#);
        assert_eq!((chart.find_var("b").unwrap(), chart.get(guard, a).unwrap()), (a, Value::Int(7)));
    }
}

#[test]
fn merged_states_keep_all_their_ids_and_deleted_inner_states_do_not() {
    let (mut chart, guard) = load(GUARD);
    let [alert, chase, asleep] = ["Alert", "Alert.Chase", "Asleep"].map(|name| chart.find_state(name).unwrap());
    reload(&mut chart, r#"scchart Guard { initial state Idle  @Was "Alert" state Asleep }"#);
    chart.force(guard, alert).unwrap();
    assert!(chart.is_active(guard, asleep).unwrap() && chart.is_active(guard, alert).unwrap());
    assert_eq!(chart.active_states(guard).unwrap().collect::<Vec<_>>(), [asleep]);
    assert_stale(chart.is_active(guard, chase), "state `Alert.Chase`");
}

#[test]
fn no_state_id_is_given_twice() {
    let (mut chart, mut given) = (load("scchart C { initial state Kept }").0, HashSet::<StateId>::new());
    let kept = chart.find_state("Kept").unwrap();
    for round in 0..20 {
        let name = ["Even", "Odd"][round % 2];
        reload(&mut chart, &format!("scchart C {{ state {name}  initial state Kept }}"));
        assert!(given.insert(chart.find_state(name).unwrap()) && !given.contains(&kept));
        assert_eq!(chart.find_state("Kept").unwrap(), kept);
    }
}

#[test]
fn a_handler_that_reloads_gets_the_remaining_events_with_their_ids() {
    let (mut chart, guard) = load(GUARD);
    let states = ["Alert", "Alert.Search"].map(|name| chart.find_state(name).unwrap());
    let mut subscription = Subscription::default();
    subscription.states = states.to_vec();
    chart.subscribe(subscription).unwrap();
    chart.force(guard, states[0]).unwrap();
    chart.collect_events();
    let mut heard = Vec::new();
    chart.handle_events(|chart, event| {
        heard.push(event.kind);
        reload(chart, RENAMED);
    });
    assert_eq!(heard, states.map(EventKind::Entered));
    assert_eq!(chart.subscription().states, states);
}

#[test]
fn the_interface_has_parts_defaults_and_what_must_be_bound() {
    let source = r#"scchart C {
      input vec2 path[2][2]
      input string name = "Ada"
      input float pace[2] = {1.0 / 4, 2}
      extern bool sees(int range)
      extern bark()
      initial state A  if sees(1) do bark() go to A
    }"#;
    let chart = Chart::load_memory("c.sctx", source, &LoadOptions::default()).unwrap();
    let (interface, id) = (chart.interface(), |name| chart.find_var(name).unwrap());
    let path = interface.variable(id("path")).unwrap();
    assert_eq!((path.part_id(2, Some(1)).unwrap(), &*path.part_name(2, Some(1))), (id("path[1][0].y"), "path[1][0].y"));
    assert!(path.part_id(4, None).is_err() && path.part_id(0, Some(2)).is_err());
    let types = ["path", "path[1][0]", "path[1][0].y"].map(|name| interface.part_type(id(name)).unwrap());
    assert_eq!(types, [ValueType::Vec2, ValueType::Vec2, ValueType::Float]);

    assert_eq!(chart.default_value(id("name")).unwrap(), Value::String("Ada"));
    assert_eq!(chart.default_values(id("pace")).unwrap().collect::<Vec<_>>(), [0.25, 2.0].map(Value::Float));
    assert_eq!(["sees", "bark"].map(|name| interface.find_function(name).unwrap()[0].must_be_bound), [true, false]);
    assert_eq!(chart.slot_count(), 0);
}
