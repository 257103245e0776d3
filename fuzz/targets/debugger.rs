//! Both ends of the debugger's protocol: the handshake and the wishes that a game hears, and what the studio hears.
#![no_main]

use std::cell::RefCell;
use std::io::{self, Read, Write};
use std::net::TcpStream;

use fastrand::Rng;
use tickchart::debugger::protocol::{self, Datum, Deed, Message, Wish, read_frame, write_frame};
use tickchart::{Chart, Program};
use tickchart_fuzz::samples::{SAMPLES, Sample};
use tickchart_fuzz::{cbor, exercise};
use tickchart_trace::TraceWriter;

// The listener looks for callers twenty times a second, so its verdict on them is asked for directly.
#[expect(dead_code, reason = "only `judge` is used")]
#[path = "../../crates/tickchart/src/debugger/handshake.rs"]
mod handshake;

fn request(port: &str, token: &str) -> String {
    format!("GET /{token} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nUpgrade: {}\r\n\r\n", protocol::UPGRADE)
}

fn turret() -> &'static Sample {
    SAMPLES.iter().find(|sample| sample.file_name == "turret.sctx").unwrap()
}

/// This process's own listener, with a chart to look at and a viewer's connection.
struct Game {
    chart: Chart,
    socket: TcpStream,
    unsent: Vec<u8>,
}

impl Game {
    fn new() -> Self {
        let address = tickchart::debugger::start(0).unwrap();
        let (port, token) = address.strip_prefix("http://127.0.0.1:").unwrap().split_once('/').unwrap();
        let mut socket = TcpStream::connect(format!("127.0.0.1:{port}")).unwrap();
        socket.write_all(request(port, token).as_bytes()).unwrap();
        socket.read_exact(&mut [0; 12]).unwrap();
        socket.set_nonblocking(true).unwrap();
        let mut chart = turret().load();
        let instance = exercise::populate_and_play(&mut chart);
        chart.set_name(instance, "Türmchen").unwrap();
        Self { chart, socket, unsent: Vec::new() }
    }

    fn hear(&mut self, wish: &Wish) {
        if self.unsent.is_empty() {
            let _ = write_frame(&mut self.unsent, wish, protocol::WISH_BYTES);
        }
        self.unsent.drain(..self.socket.write(&self.unsent).unwrap_or(0));
        self.chart.tick_all(0.1).unwrap();
        assert!(io::copy(&mut self.socket, &mut io::sink()).is_err(), "the game hung up on a valid wish");
    }
}

thread_local! {
    static GAME: RefCell<Game> = RefCell::new(Game::new());
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let handshake::Verdict::Accepted(_) = handshake::judge(input, 4000, "0123abcd") {
        assert!(input.windows(9).any(|part| part == b"/0123abcd"), "accepted without the token");
    }
    let mut rest = input;
    while let Ok(Some(wish)) = read_frame(&mut rest, protocol::WISH_BYTES) {
        GAME.with_borrow_mut(|game| game.hear(&wish));
    }
    let (mut rest, mut writer) = (input, None);
    while let Ok(Some(message)) = read_frame(&mut rest, protocol::MESSAGE_BYTES) {
        match message {
            Message::Definition(definition) => drop(Program::from_bytes(&definition.program)),
            Message::Deed(deed) => {
                let writer = writer.get_or_insert_with(|| TraceWriter::new(&turret().load(), io::sink()).unwrap());
                let _ = deed.tell(|recorded| writer.hear(recorded));
            }
            _ => {}
        }
    }
});

fn genuine_frame(rng: &mut Rng) -> Vec<u8> {
    let mut chart = turret().load();
    let instance = chart.create().unwrap();
    let deeds = [
        Deed::Snapshot(chart.snapshot_instance(instance).unwrap()),
        Deed::Set("powered".into(), Datum::Bool(true)),
        Deed::Set("callsign".into(), Datum::String("north".into())),
        Deed::Send("hit".into(), vec![Datum::Int(3), Datum::Vec3([1.0; 3])]),
        Deed::Call(SAMPLES[0].program.functions.last().unwrap().clone()),
        Deed::Answer(Some(0), Datum::Entity(2)),
        Deed::Tick(0.5),
        Deed::Force(chart.states().last().unwrap().1.key.clone()),
        Deed::Start,
        Deed::Stop,
    ];
    let (mut frame, wish) = (Vec::new(), Wish { chart: Some(1), instance: Some((0, 1)), filter: "türm".into() });
    match rng.u8(..4) {
        0 => write_frame(&mut frame, &wish, usize::MAX).unwrap(),
        _ => write_frame(&mut frame, &Message::Deed(rng.choice(deeds).unwrap()), usize::MAX).unwrap(),
    }
    frame
}

fn with_one_frame_mutated(mut input: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let mut bodies = Vec::new();
    while let Some((length, rest)) = input.split_first_chunk() {
        let (body, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        bodies.push(body.to_vec());
        input = rest;
    }
    let body = rng.choice(&mut bodies)?;
    *body = cbor::mutated(body, rng)?;
    Some(bodies.iter().flat_map(|body| [&(body.len() as u32).to_le_bytes()[..], body].concat()).collect())
}

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut rng = Rng::with_seed(seed.into());
    let input = match rng.u8(..100) {
        0 => Some(request("4000", "0123abcd").into_bytes()),
        1 => Some(genuine_frame(&mut rng)),
        2..10 => Some([&data[..size], &genuine_frame(&mut rng)].concat()),
        10..50 => with_one_frame_mutated(&data[..size], &mut rng),
        _ => None,
    };
    cbor::offer(input, data, size, max_size)
});
