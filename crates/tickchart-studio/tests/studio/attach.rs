//! The library's listener, with this process as the game.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::{Value as Json, json};
use tempfile::TempDir;
use tickchart::debugger::protocol::{Deed, MESSAGE_BYTES, Message, UPGRADE, WISH_BYTES, Wish, read_frame, write_frame};
use tickchart::{Chart, Instance, LoadOptions, debugger};
use tickchart_studio::Studio;

use crate::client::{Client, PATIENCE, Reply, View, exchange, items, split_address};

/// The studios of other tests tick charts in this process too, so this one has a name of its own.
const WATCHMAN: &str = "scchart Watchman {
  extern @C \"distance\" distance
  input bool sees
  input string banner
  output int ticks
  during do ticks++
  initial state Calm
  if sees && distance() < 5 go to Angry
  state Angry
  if !sees go to Calm
}";

/// A process has one listener, so these tests take turns.
struct Game {
    address: String,
    chart: Chart,
    actors: Vec<Instance>,
    _turn: MutexGuard<'static, ()>,
}

impl Game {
    fn new(mut chart: Chart, actors: usize) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        chart.bind("distance", |call| call.set_result(9.0 - f64::from(call.instance().slot())).unwrap()).unwrap();
        let actors: Vec<_> = (0..actors).map(|_| chart.create().unwrap()).collect();
        actors.iter().for_each(|actor| chart.set_name(*actor, &format!("Guard {}", actor.slot())).unwrap());
        Self { address: debugger::start(0).unwrap(), chart, actors, _turn }
    }

    fn of_watchmen(actors: usize) -> Self {
        Self::new(Chart::load_memory("watchman.sctx", WATCHMAN, &LoadOptions::default()).unwrap(), actors)
    }

    fn tick(&mut self) {
        self.chart.tick_all(0.5).unwrap();
    }

    fn set<'v>(&mut self, actor: usize, name: &str, value: impl Into<tickchart::Value<'v>>) {
        self.chart.set(self.actors[actor], self.chart.find_var(name).unwrap(), value).unwrap();
    }

    fn until(&mut self, client: &Client, is_wanted: impl Fn(&View) -> bool) -> View {
        client.until(|| self.tick(), is_wanted)
    }

    /// Returns once the chart is chosen, with its id.
    fn attach(&mut self, source: Option<&str>) -> (Client, Json) {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("own.sctx");
        source.inspect(|text| fs::write(&path, text).unwrap());
        let studio = Studio::attach(&self.address, source.and(Some(&path)), &LoadOptions::default()).unwrap();
        let client = Client::serve(studio, folder);
        let id_in = |view: &View| {
            items(&view.0["game"]["charts"]).find(|chart| chart["name"] == "Watchman").map(|chart| chart["id"].clone())
        };
        let id = id_in(&self.until(&client, |view| id_in(view).is_some())).unwrap();
        choose(&client, &id, Json::Null, "");
        self.until(&client, |view| view.table("states")[0]["name"] == "Watchman");
        (client, id)
    }

    fn upgrade(&self) -> Reply {
        let (port, token) = split_address(&self.address);
        exchange(port, &format!("GET /{token} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nUpgrade: {UPGRADE}\r\n\r\n"))
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        debugger::stop();
    }
}

fn choose(client: &Client, chart: &Json, instance: Json, filter: &str) {
    client.command(json!({"do": "choose", "wish": {"chart": chart, "instance": instance, "filter": filter}})).unwrap();
}

#[test]
fn a_crowd_is_counted_and_an_actor_is_found_by_name() {
    let mut game = Game::of_watchmen(5000);
    (0..12).chain([4999]).for_each(|actor| game.set(actor, "sees", true));
    let (client, chart) = game.attach(None);
    let view = game.until(&client, |view| view.0["game"]["crowd"]["counts"] == json!([5000, 4992, 8]));
    assert_eq!(view.0["document"]["files"][0]["text"], WATCHMAN);
    assert_eq!(items(&view.0["game"]["crowd"]["listed"]).count(), 200);
    choose(&client, &chart, Json::Null, "guard 4999");
    game.until(&client, |view| view.0["game"]["crowd"]["listed"] == json!([[[4999, 1], "Guard 4999"]]));
}

#[test]
fn an_actor_is_followed_through_a_breakpoint_a_reload_and_its_end() {
    let mut game = Game::of_watchmen(8);
    game.set(2, "sees", true);
    (0..100).for_each(|_| game.tick());
    let (client, chart) = game.attach(None);
    choose(&client, &chart, json!([2, 1]), "");
    let view = game.until(&client, |view| view.value("ticks").as_i64() > Some(100));
    assert_eq!(view.why("Calm", "Angry"), "guard: `distance() < 5` is false (distance() = 7.0).");
    let refusal = client.command(json!({"do": "step", "count": 1, "dt": 1, "inputs": {"set": {"sees": false}}}));
    assert!(refusal.unwrap_err().contains("changes nothing"));

    client.command(json!({"do": "breakpoint", "state": view.table("states")[2]["key"], "isOn": true})).unwrap();
    game.chart.reload_memory("watchman.sctx", WATCHMAN.replace("< 5", "< 8")).unwrap();
    game.set(2, "sees", false);
    game.until(&client, |view| {
        view.0["frame"]["isOld"] == false
            && view.table("transitions")[0]["trigger"] == "sees && distance() < 8"
            && *view.value("sees") == false
    });
    game.set(2, "sees", true);
    let stopped = game.until(&client, |view| view.0["stoppedAt"] == "Angry");
    let later = game.until(&client, |view| view.frames() > stopped.frames() + 2);
    assert_eq!(later.why("Calm", "Angry"), "taken: It fired.");

    client.command(json!({"do": "seek", "frame": null})).unwrap();
    let ticks = game.chart.get(game.actors[2], game.chart.find_var("ticks").unwrap()).unwrap().as_int().unwrap();
    game.chart.destroy(game.actors[2]).unwrap();
    assert_eq!(*game.until(&client, |view| view.0["game"]["isGone"] == true).value("ticks"), ticks);
    assert!(client.saved_test().unwrap().contains(r#""returns":{"distance":[7.0]}"#));

    debugger::stop();
    client.until(|| (), |view| view.0["game"]["isConnected"] == false);
    client.command(json!({"do": "attach", "address": debugger::start(0).unwrap()})).unwrap();
    game.until(&client, |view| items(&view.0["game"]["charts"]).any(|chart| chart["instances"] == 7));
}

#[test]
fn a_compiled_chart_shows_only_the_source_that_the_user_names_and_only_if_it_fits() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("watchman.sctx"), WATCHMAN).unwrap();
    let program =
        tickchart::compile_file(folder.path().join("watchman.sctx"), &LoadOptions::default()).unwrap().program;
    let mut game = Game::new(Chart::from_program(program.unwrap(), &LoadOptions::default()).unwrap(), 2);
    for (source, files) in [(None, 0), (Some(WATCHMAN), 1), (Some(&*format!("\n{WATCHMAN}")), 0)] {
        assert_eq!(items(&game.attach(source).0.view().0["document"]["files"]).count(), files);
    }
}

#[test]
fn the_listener_needs_the_token_and_its_own_host_and_refuses_every_web_page() {
    let game = Game::of_watchmen(1);
    let (port, token) = split_address(&game.address);
    let status = |token: &str, headers: &str| {
        exchange(port, &format!("GET /{token} HTTP/1.1\r\n{headers}Upgrade: {UPGRADE}\r\n\r\n")).status
    };
    let host = format!("Host: 127.0.0.1:{port}\r\n");
    assert_eq!(status(&token, &host), 101);
    assert_eq!([status("", &host), status(&token[1..], &host), status(&token, "")], [403; 3]);
    assert_eq!(status(&token, &format!("Host: example.test:{port}\r\n")), 403);
    assert_eq!(status(&token, &format!("{host}Origin: http://127.0.0.1:{port}\r\n")), 403);
    assert!(exchange(port, &format!("GET /{token} HTTP/1.1\r\n{host}\r\n")).body.contains("tickchart studio --attach"));

    let refusal = |address: &str| Studio::attach(address, None, &LoadOptions::default()).err().unwrap().to_string();
    assert!(refusal(&format!("http://127.0.0.1:{port}/00")).contains("the token is wrong"));
    assert!(refusal(&token).contains("give the address that the game printed"));
    assert_eq!(debugger::start(0).unwrap(), game.address);
    debugger::stop();
    assert!(TcpStream::connect(("127.0.0.1", port)).is_err());
}

/// A viewer that reads only when it is told to.
struct Viewer(Reply, Vec<u8>);

impl Viewer {
    fn read_until<T>(&mut self, game: &mut Game, mut pick: impl FnMut(Message) -> Option<T>) -> T {
        let (deadline, mut chunk) = (Instant::now() + PATIENCE, vec![0; 1 << 20]);
        self.0.socket.get_ref().set_read_timeout(Some(Duration::from_millis(10))).unwrap();
        loop {
            let mut rest = &self.1[..];
            let found = std::iter::from_fn(|| read_frame(&mut rest, MESSAGE_BYTES).unwrap()).find_map(&mut pick);
            self.1 = rest.to_vec();
            if let Some(found) = found {
                return found;
            }
            assert!(Instant::now() < deadline);
            game.tick();
            let length = self.0.socket.read(&mut chunk).unwrap_or(0);
            self.1.extend(&chunk[..length]);
        }
    }
}

#[test]
fn a_viewer_that_stops_reading_loses_ticks_and_the_game_goes_on() {
    let mut game = Game::of_watchmen(1);
    let mut viewer = Viewer(game.upgrade(), Vec::new());
    let chart = viewer.read_until(&mut game, |message| match message {
        Message::Charts(charts) => charts.into_iter().find(|chart| chart.name == "Watchman"),
        _ => None,
    });
    let mut wish = Vec::new();
    write_frame(&mut wish, &Wish { chart: Some(chart.id), instance: Some((0, 1)), ..Wish::default() }, WISH_BYTES)
        .unwrap();
    viewer.0.socket.get_ref().write_all(&wish).unwrap();
    viewer.read_until(&mut game, |message| matches!(message, Message::Deed(Deed::Tick(_))).then_some(()));

    // Far more than the queue and the socket hold together.
    let banner = "x".repeat(250);
    for _ in 0..200_000 {
        game.set(0, "banner", &*banner);
        game.tick();
    }
    viewer.read_until(&mut game, |message| matches!(message, Message::Gap).then_some(()));
    let next_deed = |message| if let Message::Deed(deed) = message { Some(deed) } else { None };
    assert!(matches!(viewer.read_until(&mut game, next_deed), Deed::Snapshot(_)));

    // It vanishes, a second one talks nonsense, and a third is served.
    drop(viewer);
    let mut babbler = game.upgrade();
    babbler.socket.get_ref().write_all(&[0xff; 64]).unwrap();
    while babbler.socket.read(&mut [0; 256]).is_ok_and(|length| length > 0) {
        game.tick();
        thread::yield_now();
    }
    game.attach(None);
}
