//! The debugger's listener over its socket, with this process as the game.

#![cfg(all(feature = "compiler", feature = "debug"))]
#![expect(clippy::unwrap_used, reason = "helpers of tests")]

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tickchart::debugger::protocol::{
    Choice, Hello, HelloReply, MESSAGE_BYTES, Message, OwnedRecorded, REQUEST_BYTES, Summary, VERSION, read_frame,
    write_frame,
};
use tickchart::{Chart, Instance, LoadOptions, debugger};

const TIMEOUT: Duration = Duration::from_secs(120);
const CHART: &str = "scchart Sign { input string banner initial state Showing }";

/// A process has one listener, so the tests take turns.
struct Game {
    host: String,
    token: String,
    chart: Chart,
    instance: Instance,
    _turn: MutexGuard<'static, ()>,
}

impl Game {
    fn new() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let mut chart = Chart::load_memory("sign.sctx", CHART, &LoadOptions::default()).unwrap();
        let (instance, address) = (chart.create().unwrap(), debugger::start(0).unwrap());
        let (host, token) = address.strip_prefix("http://").unwrap().split_once('/').unwrap();
        Self { host: host.to_owned(), token: token.to_owned(), chart, instance, _turn }
    }

    fn connect(&self, first_bytes: &[u8]) -> Client {
        let mut socket = TcpStream::connect(&self.host).unwrap();
        socket.set_read_timeout(Some(Duration::from_millis(10))).unwrap();
        socket.write_all(first_bytes).unwrap();
        Client { socket, input: Vec::new() }
    }

    /// A client that has been let in, and the chart that it was told of.
    fn attach(&mut self) -> (Client, Summary) {
        let mut client = self.connect(&frame(&Hello::new(&self.token)));
        assert_eq!(client.read::<HelloReply>(self), Some(Ok(())));
        let chart = client.find(self, |message| match message {
            Message::Charts(mut charts) => charts.pop(),
            _ => None,
        });
        (client, chart)
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        debugger::stop();
    }
}

fn frame(content: &impl Serialize) -> Vec<u8> {
    let mut frame = Vec::new();
    write_frame(&mut frame, content, REQUEST_BYTES).unwrap();
    frame
}

/// It reads only when a test tells it to.
struct Client {
    socket: TcpStream,
    input: Vec<u8>,
}

impl Client {
    /// Ticks the game until a frame arrives. `None` if the game closes the connection first.
    fn read<T: DeserializeOwned>(&mut self, game: &mut Game) -> Option<T> {
        let deadline = Instant::now() + TIMEOUT;
        loop {
            let mut rest = &self.input[..];
            if let Some(content) = read_frame(&mut rest, MESSAGE_BYTES).unwrap() {
                self.input.drain(..self.input.len() - rest.len());
                return Some(content);
            }
            assert!(Instant::now() < deadline);
            game.chart.tick_all(0.5).unwrap();
            let mut chunk = [0; 16 << 10];
            match self.socket.read(&mut chunk) {
                Ok(length @ 1..) => self.input.extend(&chunk[..length]),
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
                _ => return None,
            }
        }
    }

    fn find<T>(&mut self, game: &mut Game, pick: impl FnMut(Message) -> Option<T>) -> T {
        std::iter::from_fn(|| self.read(game)).find_map(pick).unwrap()
    }
}

#[test]
fn a_wrong_token_or_version_is_refused_with_the_reason() {
    let mut game = Game::new();
    let token = game.token.clone();
    for (hello, reason) in [
        (Hello::new(""), "the token is wrong"),
        (Hello::new(&token[1..]), "the token is wrong"),
        (Hello::new(&format!("{token}0")), "the token is wrong"),
        (Hello { version: VERSION + 1, token }, "use the studio of the game's Tickchart"),
    ] {
        let mut client = game.connect(&frame(&hello));
        assert!(client.read::<HelloReply>(&mut game).unwrap().unwrap_err().contains(reason));
        assert!(client.read::<Message>(&mut game).is_none());
    }
}

/// A page can choose a request's body, but the browser writes the bytes before it.
#[test]
fn a_web_page_gets_no_answer_even_with_the_token() {
    let mut game = Game::new();
    let (mut attached, chart) = game.attach();
    let (hello, Game { host, token, .. }) = (frame(&Hello::new(&game.token)), &game);
    let head = format!("/{token} HTTP/1.1\r\nHost: {host}\r\nContent-Length: {}\r\n\r\n", hello.len());
    for method in ["GET", "POST", "OPTIONS"] {
        let mut page = game.connect(&[format!("{method} {head}").as_bytes(), &hello].concat());
        assert!(page.read::<HelloReply>(&mut game).is_none() && page.input.is_empty());
    }
    attached.socket.write_all(&frame(&Choice { chart: Some(chart.id), ..Choice::default() })).unwrap();
    attached.find(&mut game, |message| matches!(message, Message::Definition(_)).then_some(()));
}

#[test]
fn a_choice_may_follow_the_hello_at_once() {
    let mut game = Game::new();
    let choice = Choice { chart: Some(game.attach().1.id), ..Choice::default() };
    let mut client = game.connect(&[frame(&Hello::new(&game.token)), frame(&choice)].concat());
    assert_eq!(client.read::<HelloReply>(&mut game), Some(Ok(())));
    client.find(&mut game, |message| matches!(message, Message::Definition(_)).then_some(()));
}

#[test]
fn starting_again_gives_the_same_address_and_stopping_closes_the_port() {
    let game = Game::new();
    assert!(game.host.starts_with("127.0.0.1:"));
    assert_eq!(debugger::start(0).unwrap(), format!("http://{}/{}", game.host, game.token));
    debugger::stop();
    assert!(TcpStream::connect(&game.host).is_err());
}

#[test]
fn a_client_that_stops_reading_loses_ticks_and_the_game_goes_on() {
    let mut game = Game::new();
    let (mut client, chart) = game.attach();
    let choice = Choice { chart: Some(chart.id), instance: Some((0, 1)), ..Choice::default() };
    client.socket.write_all(&frame(&choice)).unwrap();
    client.find(&mut game, |message| matches!(message, Message::Recorded(OwnedRecorded::Tick(_))).then_some(()));

    // This is far more than the queue and the socket hold together.
    let (banner, text) = (game.chart.find_var("banner").unwrap(), "x".repeat(250));
    for _ in 0..200_000 {
        game.chart.set(game.instance, banner, &*text).unwrap();
        game.chart.tick_all(0.5).unwrap();
    }
    client.find(&mut game, |message| matches!(message, Message::Gap).then_some(()));
    let recorded = |message| if let Message::Recorded(recorded) = message { Some(recorded) } else { None };
    assert!(matches!(client.find(&mut game, recorded), OwnedRecorded::Snapshot(_)));

    // That client vanishes, a second one sends garbage and is dropped, and a third is served.
    drop(client);
    let (mut second, _) = game.attach();
    second.socket.write_all(&[0xff; 64]).unwrap();
    while second.read::<Message>(&mut game).is_some() {}
    assert_eq!(game.attach().1.name, "Sign");
}
