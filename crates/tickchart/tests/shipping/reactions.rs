//! Subscriptions, bound functions, getters and recording.

use std::sync::mpsc::channel;

use tickchart::{Chart, Element, Error, LoadOptions, Recorded, Strided, Subscription, Value, ValueError};

use crate::scene::on_each;

const HUNTER: &str = r#"scchart Hunter {
  input bool awake
  input float light
  input signal int noise
  output signal int shout
  output float glow
  output int kills[2]
  extern @C "canSee" canSee
  extern @C "play" play
  during do glow = light
  initial state Idle
  if awake && canSee(3) do shout(1); play("growl", 0.5); kills[1]++ go to Hunt
  state Hunt
  if noise go to Idle
}"#;

fn see_all(chart: &mut Chart) {
    chart.bind("canSee", |call| call.set_result(true).unwrap()).unwrap();
}

#[test]
fn only_what_is_subscribed_is_reported() {
    on_each(HUNTER, |mut scene| {
        see_all(&mut scene.chart);
        let mut hunt = |choose: &dyn Fn(&mut Subscription, &Chart)| {
            let mut subscription = Subscription::default();
            subscription.calls = false;
            choose(&mut subscription, &scene.chart);
            scene.chart.subscribe(subscription).unwrap();
            scene.force("Idle").set("awake", true).tick(0.0).events()
        };
        assert_eq!(hunt(&|_, _| {}), "");
        assert_eq!(hunt(&|it, _| it.calls = true), r#"play()[String("growl"), Float(0.5)]"#);
        assert_eq!(hunt(&|it, _| it.emissions = true), "!shout[Int(1)]");
        assert_eq!(hunt(&|it, _| it.changes = true), "kills#1=[Int(4)]");
        assert_eq!(hunt(&|it, _| (it.exits, it.transitions) = (true, true)), "-Idle >Hunt");
        assert_eq!(hunt(&|it, chart| it.states = vec![chart.find_state("Hunt").unwrap()]), "+Hunt");
    });
}

#[test]
fn an_output_is_reported_once_for_each_change() {
    on_each(HUNTER, |mut scene| {
        see_all(&mut scene.chart);
        scene.tick(0.0).chart.subscribe(Subscription::all()).unwrap();
        let events = [1.0, 1.0, f64::NAN, f64::NAN, 0.0].map(|light| scene.set("light", light).tick(0.0).events());
        assert_eq!(events, ["glow#0=[Float(1.0)]", "", "glow#0=[Float(NaN)]", "", "glow#0=[Float(0.0)]"]);
    });
}

#[test]
fn a_needed_function_must_be_bound_and_is_called_only_when_reached() {
    on_each(HUNTER, |mut scene| {
        let error = scene.chart.tick_all(0.0).unwrap_err();
        assert!(matches!(&error, Error::UnboundFunction(message) if message.contains("`canSee`")), "{error}");
        assert!(scene.chart.bind("cansee", |_| {}).unwrap_err().to_string().contains("did you mean `canSee`"));
        let (sender, calls) = channel();
        let bound = scene.chart.bind("canSee", move |call| {
            sender.send((call.user_value(), call.arguments().get(0).and_then(Value::as_int))).unwrap();
            assert!(matches!(call.set_result("yes"), Err(ValueError::WrongType { .. })));
            assert_eq!(call.set_argument(0, 1), Err(ValueError::NotExpected));
            call.set_result(true).unwrap();
        });
        bound.unwrap();
        scene.chart.set_user_value(scene.actor, 77).unwrap();
        scene.tick(0.0).tick(0.0).set("awake", true).tick(0.0);
        assert!(scene.chart.events().iter().all(|event| event.user_value == 77));
        assert_eq!((scene.tick(0.0).active().as_str(), calls.try_iter().collect()), ("Hunt", vec![(77, Some(3))]));
        scene.chart.unbind("canSee").unwrap();
        assert!(matches!(scene.chart.start(scene.actor), Err(Error::UnboundFunction(_))));
    });
}

#[test]
fn a_getter_feeds_an_input_before_each_tick() {
    on_each(HUNTER, |mut scene| {
        see_all(&mut scene.chart);
        let [light, glow] = ["light", "glow"].map(|name| scene.chart.find_var(name).unwrap());
        let mut ticks = 0.0;
        let getter = move |call: &mut tickchart::Call<'_>| {
            ticks += 1.0;
            call.set_result(ticks).unwrap();
        };
        assert!(matches!(scene.chart.bind_input(glow, getter), Err(Error::NotAnInput(_))));
        scene.chart.bind_input(light, getter).unwrap();
        assert_eq!(scene.tick(0.0).tick(0.0).get("glow"), Value::Float(2.0));
        scene
            .chart
            .reload_memory("test.sctx", HUNTER.replace("input bool awake", "input float first\ninput bool awake"))
            .unwrap();
        assert_eq!(scene.tick(0.0).get("glow"), Value::Float(3.0));
        scene.chart.unbind_input(light).unwrap();
        assert_eq!(scene.tick(0.0).get("glow"), Value::Float(3.0));
    });
}

#[test]
fn a_recorder_hears_all_that_is_done_to_its_instance() {
    on_each(HUNTER, |mut scene| {
        see_all(&mut scene.chart);
        let ((sender, lines), actor) = (channel(), scene.actor);
        let start = scene.chart.snapshot_instance(actor).unwrap();
        let recorder = move |what: Recorded<'_>| {
            let line = match what {
                Recorded::Snapshot(bytes) => format!("start: {}", bytes == start),
                Recorded::Call(function) => function.name.clone(),
                Recorded::Force(_) => "Force".to_owned(),
                other => format!("{other:?}"),
            };
            sender.send(line).unwrap();
        };
        scene.chart.record(actor, recorder).unwrap();
        let (other, light) = (scene.chart.create().unwrap(), scene.chart.find_var("light").unwrap());
        scene.chart.set(other, light, 9.0).unwrap();
        scene
            .chart
            .write_inputs(light, Strided { first_slot: 0, count: 2, element: Element::U8, stride: 1 }, &[1, 2])
            .unwrap();
        scene.chart.set_time_scale(actor, 2.0).unwrap();
        scene.force("Idle").set("awake", true).send("noise", &[4.into()]).tick(0.25);
        scene.chart.reset(actor).unwrap();
        scene.chart.destroy(actor).unwrap();
        scene.chart.create().unwrap();
        scene.tick(0.0);
        let expected = [
            "start: true",
            r#"Set { name: "light", value: Float(1.0) }"#,
            "Force",
            r#"Set { name: "awake", value: Bool(true) }"#,
            r#"Send { name: "noise", payload: [Int(4)] }"#,
            "canSee",
            "Answer { argument: None, value: Bool(true) }",
            "Tick { delta_time: 0.5 }",
            "start: true",
        ];
        assert_eq!(lines.iter().collect::<Vec<_>>(), expected);
    });
}

#[test]
fn time_in_state_must_be_asked_for() {
    let mut chart = Chart::load_memory("test.sctx", HUNTER, &LoadOptions::default()).unwrap();
    let (actor, idle) = (chart.create().unwrap(), chart.find_state("Idle").unwrap());
    assert!(matches!(chart.time_in_state(actor, idle), Err(Error::Unsupported(_))));
}
