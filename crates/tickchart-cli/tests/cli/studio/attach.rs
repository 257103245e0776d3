//! `--attach`, with this process as the game.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, thread};

use serde_json::{Value as Json, json};
use tickchart::{Chart, Instance, LoadOptions, debugger};

use super::client::{Client, items};
use crate::Folder;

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

    fn set_sees(&mut self, actor: usize, sees: bool) {
        self.chart.set(self.actors[actor], self.chart.find_var("sees").unwrap(), sees).unwrap();
    }

    #[track_caller]
    fn until(&mut self, client: &Client, is_wanted: impl Fn(&Json) -> bool) -> Json {
        client.until(|| self.tick(), is_wanted)
    }

    /// Returns once the studio has chosen the only chart by itself, with that chart's id.
    fn attach(&mut self, source: Option<&str>) -> (Client, Json) {
        let folder = Folder::new().with("own.sctx", source.unwrap_or_default());
        let client = Client::start(folder, &format!("{} --attach {}", source.map_or("", |_| "own.sctx"), self.address));
        let view = self.until(&client, |view| view["document"]["chart"]["states"][0]["name"] == "Watchman");
        (client, view["game"]["choice"]["chart"].clone())
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        debugger::stop();
    }
}

fn choose(client: &Client, chart: &Json, instance: Json, filter: &str) {
    let choice = json!({"chart": chart, "instance": instance, "filter": filter});
    client.command(json!({"do": "choose", "choice": choice})).unwrap();
}

fn value<'a>(view: &'a Json, name: &str) -> &'a Json {
    let index = items(&view["document"]["chart"]["variables"]).position(|variable| variable["name"] == name);
    index.map_or(&Json::Null, |index| &view["frame"]["values"][index])
}

/// Why the transition from `Calm` to `Angry` fired or did not.
fn why(view: &Json) -> &Json {
    &items(&view["frame"]["explanations"]).find(|explanation| explanation["transition"] == 0).unwrap()["sentence"]
}

#[test]
fn a_crowd_is_counted_and_an_actor_is_found_by_name() {
    let mut game = Game::of_watchmen(5000);
    (0..12).chain([4999]).for_each(|actor| game.set_sees(actor, true));
    let (client, chart) = game.attach(None);
    let view = game.until(&client, |view| view["game"]["crowd"]["counts"] == json!([5000, 4992, 8]));
    assert_eq!(view["document"]["files"][0]["text"], WATCHMAN);
    assert_eq!(items(&view["game"]["crowd"]["listed"]).count(), 200);
    choose(&client, &chart, Json::Null, "guard 4999");
    game.until(&client, |view| view["game"]["crowd"]["listed"] == json!([[[4999, 1], "Guard 4999"]]));
}

#[test]
fn an_actor_is_followed_through_a_breakpoint_a_reload_and_its_end() {
    let mut game = Game::of_watchmen(8);
    game.set_sees(2, true);
    (0..100).for_each(|_| game.tick());
    let (client, chart) = game.attach(None);
    choose(&client, &chart, json!([2, 1]), "");
    let view =
        game.until(&client, |view| value(view, "ticks").as_i64() > Some(100) && view["frame"]["cause"] == "tick");
    assert_eq!(why(&view), "`distance() < 5` is false (distance() = 7.0).");
    let refusal = client.command(json!({"do": "step", "count": 1, "dt": 1, "inputs": {"set": {"sees": false}}}));
    assert!(refusal.unwrap_err().contains("changes nothing"));

    let angry = &view["document"]["chart"]["states"][2]["key"];
    client.command(json!({"do": "breakpoint", "state": angry, "isOn": true})).unwrap();
    game.chart.reload_memory("watchman.sctx", WATCHMAN.replace("< 5", "< 8")).unwrap();
    game.set_sees(2, false);
    game.until(&client, |view| {
        view["frame"]["isOld"] == false
            && view["document"]["chart"]["transitions"][0]["trigger"] == "sees && distance() < 8"
            && *value(view, "sees") == false
    });
    game.set_sees(2, true);
    let frames = |view: &Json| view["history"]["end"].as_u64().unwrap();
    let stopped = game.until(&client, |view| view["stoppedAt"] == "Angry");
    let later = game.until(&client, |view| frames(view) > frames(&stopped) + 2);
    assert_eq!(why(&later), "It fired.");

    client.command(json!({"do": "seek", "frame": null})).unwrap();
    let ticks = game.chart.get(game.actors[2], game.chart.find_var("ticks").unwrap()).unwrap().as_int().unwrap();
    game.chart.destroy(game.actors[2]).unwrap();
    assert_eq!(*value(&game.until(&client, |view| view["game"]["isGone"] == true), "ticks"), ticks);
    assert!(client.post("test", "").unwrap()["text"].as_str().unwrap().contains(r#""returns":{"distance":[7.0]}"#));

    debugger::stop();
    client.until(|| (), |view| view["game"]["isConnected"] == false);
    client.post("attach", &debugger::start(0).unwrap()).unwrap();
    game.until(&client, |view| items(&view["game"]["charts"]).any(|chart| chart["instances"] == 7));
}

#[test]
fn a_compiled_chart_shows_only_the_source_that_the_user_names_and_only_if_it_fits() {
    let folder = Folder::new().with("watchman.sctx", WATCHMAN);
    let program =
        tickchart::compile_file(folder.0.path().join("watchman.sctx"), &LoadOptions::default()).unwrap().program;
    let mut game = Game::new(Chart::from_program(program.unwrap(), &LoadOptions::default()).unwrap(), 2);
    let files = |client: &Client| items(&client.view()["document"]["files"]).count();
    assert_eq!(files(&game.attach(None).0), 0);
    assert_eq!(files(&game.attach(Some(WATCHMAN)).0), 1);

    let (client, _) = game.attach(Some(&format!("\n{WATCHMAN}")));
    assert_eq!(files(&client), 0);
    fs::write(client.folder.0.path().join("own.sctx"), WATCHMAN).unwrap();
    client.until_shown(WATCHMAN);
}

#[test]
fn a_wrong_token_is_named() {
    let game = Game::of_watchmen(1);
    let output = Folder::new().run(&format!("studio --attach {}0", game.address));
    output.fails(2, "error: cannot attach to the game on port ");
    assert!(output.stderr.contains("the token is wrong"));
}

#[test]
fn a_port_of_another_program_is_named() {
    let other = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/0123abcd", other.local_addr().unwrap());
    let server = thread::spawn(move || {
        let (mut socket, _) = other.accept().unwrap();
        socket.read_exact(&mut [0]).unwrap();
        socket.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n").unwrap();
    });
    let output = Folder::new().run(&format!("studio --attach {address}"));
    assert!(output.stderr.contains("does not answer as this version of Tickchart does"), "{output:?}");
    server.join().unwrap();
}
