//! Files that a release wrote, which every later version must open. Never change those in `tests/released`; when a
//! release changes a format, add a folder for it.
//!
//! Each chart has its `.tick` file, a recording that begins in the middle of a run, and the save from that run's end.
//! The courier and the kettle have a save and a snapshot from a moment when events wait. The folder 0.3 has
//! only `.tick` files and the save of a world, since the other formats stayed as they were.

use std::fs;
use std::path::{Path, PathBuf};

use tickchart::program::Outline;
use tickchart::{Chart, Error, Instance, LoadOptions, Unmapped, Value};
use tickchart_trace::{DEFAULT_DELTA_TIME, Player, Trace};

const FOLDERS: [&str; 2] = ["0.1", "0.2"];
const CHARTS: [&str; 5] = ["smith.sctx", "light_bulb.scxml", "diver.scmx", "stair_light.fsm", "miner.behavior"];

fn file(folder: &str, name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(folder).join(name)
}

#[test]
fn recordings_and_saves_fit_the_compiled_chart_and_the_source_as_it_compiles_today() {
    for (folder, name) in FOLDERS.into_iter().flat_map(|folder| CHARTS.map(|name| (folder, name))) {
        let source = file(folder, name);
        for path in [source.with_extension("tick"), file(FOLDERS[0], name)] {
            let load = || Chart::load_file(&path, &LoadOptions::default()).unwrap();
            let mut player = Player::new(load(), DEFAULT_DELTA_TIME).unwrap();
            let recording = Trace::open(&source.with_extension("jsonl")).unwrap();
            assert_eq!(player.replay(recording).map(drop).map_err(|error| error.to_string()), Ok(()), "{path:?}");

            let mut chart = load();
            let instance = chart.create().unwrap();
            let unmapped = chart.load_save(instance, &fs::read(source.with_extension("save")).unwrap());
            assert_eq!(unmapped.unwrap(), [], "{path:?}");
            let replayed = player.chart().instance_checksum(player.instance());
            assert_eq!(chart.instance_checksum(instance).unwrap(), replayed.unwrap(), "{path:?}");
        }
    }
}

/// What the studio and the model checker read in an outline, without ids that another compiler may give otherwise.
fn facts_for_tools(outline: &Outline) -> String {
    let probes: Vec<_> = outline.probes.iter().map(|probe| (&probe.text, probe.kind)).collect();
    let mut locals: Vec<_> = outline.locals.iter().map(|local| (local.state, &local.name)).collect();
    locals.sort_unstable();
    let transitions = outline.transitions.iter().map(|it| (&it.events, it.count, it.is_return, it.branch_of));
    let transitions: Vec<_> = transitions.collect();
    let handlers = outline.dispatch.as_ref().map(|dispatch| &dispatch.handlers);
    format!("{probes:?}\n{locals:?}\n{transitions:?}\n{handlers:?}\n{}", outline.is_scripted)
}

#[test]
fn a_compiled_chart_of_any_version_tells_tools_what_its_source_does() {
    for name in CHARTS.into_iter().chain(["courier.sctx", "kettle.scxml"]) {
        let expected = facts_for_tools(&edited(name, &[]).program().outline);
        for folder in FOLDERS.into_iter().chain(["0.3"]) {
            let chart = Chart::load_file(file(folder, name).with_extension("tick"), &LoadOptions::default()).unwrap();
            assert_eq!(facts_for_tools(&chart.program().outline), expected, "{folder}/{name}");
        }
    }
}

/// A source with each first text replaced by the second.
fn edited(name: &str, edits: &[(&str, &str)]) -> Chart {
    let source = edits.iter().fold(fs::read_to_string(file(FOLDERS[0], name)).unwrap(), |source, (old, new)| {
        assert!(source.contains(old), "{old}");
        source.replace(old, new)
    });
    Chart::load_memory(name, source, &LoadOptions::default()).unwrap()
}

fn load_save(chart: &mut Chart, folder: &str, name: &str) -> Result<(Instance, Vec<Unmapped>), Error> {
    let instance = chart.create()?;
    Ok((instance, chart.load_save(instance, &fs::read(file(folder, name)).unwrap())?))
}

fn active(chart: &Chart, instance: Instance) -> &str {
    &chart.state(chart.innermost_states(instance).unwrap().next().unwrap()).unwrap().path
}

/// It has served 1, 2 and 3; 4, 5 and 6 wait; and it has ridden for 1.5 of 2 seconds.
#[track_caller]
fn assert_courier_goes_on(chart: &mut Chart, instance: Instance, riding: &str) {
    (0..3).for_each(|_| chart.tick(instance, 0.125).unwrap());
    let values = ["served", "wolves", "stock[1][0]", "age"]
        .map(|name| chart.get(instance, chart.find_var(name).unwrap()).unwrap());
    assert_eq!(values, [123_456.into(), 4.into(), 7.into(), Value::Float(1.875)]);
    assert_eq!(active(chart, instance), riding);
    chart.tick(instance, 0.125).unwrap();
    assert!(active(chart, instance).ends_with("Town"));
}

#[test]
fn waiting_events_are_in_saves_and_snapshots() {
    let check = |name: &str, assert_goes_on: &dyn Fn(&mut Chart, Instance)| {
        for (folder, built) in FOLDERS.into_iter().flat_map(|folder| FOLDERS.map(|built| (folder, built))) {
            let tick = || Chart::load_file(file(built, name).with_extension("tick"), &LoadOptions::default()).unwrap();
            for mut chart in [edited(name, &[]), tick()] {
                let save = Path::new(name).with_extension("save");
                let (instance, unmapped) = load_save(&mut chart, folder, save.to_str().unwrap()).unwrap();
                assert_eq!(unmapped, [], "{folder}/{name}");
                assert_goes_on(&mut chart, instance);
            }
            for mut chart in [edited(name, &[])].into_iter().chain((built == folder).then(tick)) {
                let instance = chart.create().unwrap();
                chart
                    .restore_instance(instance, &fs::read(file(folder, name).with_extension("snapshot")).unwrap())
                    .unwrap();
                assert_goes_on(&mut chart, instance);
            }
        }
    };
    check("courier.sctx", &|chart, instance| assert_courier_goes_on(chart, instance, "Riding"));
    check("kettle.scxml", &assert_kettle_goes_on);
}

/// The world had the courier and the kettle of those saves, with the user values 7 and 8, and the kettle in group 2.
#[test]
fn the_save_of_a_world_opens() {
    let mut world = tickchart::World::default();
    let charts = ["courier.sctx", "kettle.scxml"].map(|name| world.add(edited(name, &[])).unwrap());
    let save = fs::read(file("0.3", "world.save")).unwrap();
    assert_eq!(world.load_save(&save, Default::default(), |entity| entity).unwrap(), []);
    let [mut couriers, mut kettles] = charts.map(|chart| world.remove(chart).unwrap());
    let [courier, kettle] = [&couriers, &kettles].map(|chart| chart.instance_at(0).unwrap());
    assert_eq!([couriers.user_value(courier).unwrap(), kettles.user_value(kettle).unwrap()], [7, 8]);
    assert_eq!(kettles.group(kettle).unwrap(), 2);
    assert_courier_goes_on(&mut couriers, courier, "Riding");
    assert_kettle_goes_on(&mut kettles, kettle);
}

fn assert_kettle_goes_on(chart: &mut Chart, instance: Instance) {
    chart.tick(instance, 2.25).unwrap();
    assert_eq!(active(chart, instance), "Heating");
    chart.tick(instance, 0.25).unwrap();
    assert_eq!(active(chart, instance), "Boiled");
}

#[test]
fn a_save_of_any_version_outlasts_edits() {
    for folder in FOLDERS {
        let longer = [("@Queued 4", "@Queued 8"), ("served, wolves", "served, @Was \"wolves\" kills")];
        let renamed =
            [("wolves = 4", "kills = 4"), ("to Riding", "to Away"), ("state Riding", "@Was \"Riding\" state Away")];
        let mut chart = edited("courier.sctx", &[&longer[..], &renamed].concat());
        let (instance, unmapped) = load_save(&mut chart, folder, "courier.save").unwrap();
        assert_eq!(unmapped, []);
        assert_courier_goes_on(&mut chart, instance, "Away");

        let moved = [
            ("to Riding", "to Trip"),
            ("state Riding", "state Trip { initial state Riding"),
            ("state Town", "state Town }"),
        ];
        let mut chart = edited("courier.sctx", &moved);
        let (instance, _) = load_save(&mut chart, folder, "courier.save").unwrap();
        assert_courier_goes_on(&mut chart, instance, "Trip.Riding");

        // The first version does not tell an array's dimensions.
        let mut chart = edited("courier.sctx", &[("stock[2][3]", "stock[2][4]")]);
        let (instance, unmapped) = load_save(&mut chart, folder, "courier.save").unwrap();
        match folder {
            "0.1" => assert_eq!(unmapped, [Unmapped::Value("stock".to_owned())]),
            _ => assert_courier_goes_on(&mut chart, instance, "Riding"),
        }

        let mut chart = edited("courier.sctx", &[("Riding", "Away")]);
        assert!(matches!(load_save(&mut chart, folder, "courier.save"), Err(Error::SaveDoesNotFit { .. })));

        let fewer = [r#"<send event="hiss" delay="1s"/>"#, r#"<send event="whistle" delay="2s"/>"#].map(|it| (it, ""));
        let mut chart = edited("kettle.scxml", &fewer);
        let (instance, _) = load_save(&mut chart, folder, "kettle.save").unwrap();
        assert_kettle_goes_on(&mut chart, instance);
    }
}

#[test]
fn a_history_outlasts_the_renaming_of_what_is_around_it() {
    let state = [("initial state Working", "@Was \"Working\" initial state Busy"), ("to Working", "to Busy")];
    let region = [("region Hands", "@Was \"Hands\" region Arms")];
    for (edits, expected) in [(&state[..], "Busy.Forging"), (&region, "Working.Forging")] {
        let mut chart = edited("smith.sctx", &[edits, &[(" && hasCoal(val(order))", "")]].concat());
        let (instance, unmapped) = load_save(&mut chart, FOLDERS[0], "smith.save").unwrap();
        assert_eq!(unmapped, []);
        chart.send(instance, chart.find_signal("calm").unwrap(), &[]).unwrap();
        chart.tick(instance, 0.25).unwrap();
        assert_eq!(active(&chart, instance), expected);
    }
}
