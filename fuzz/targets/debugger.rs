//! Both ends of the debugger's protocol: the hello and the choices that a game reads, and what the studio reads.
#![no_main]

use std::cell::RefCell;
use std::io::{self, Read, Write};
use std::net::TcpStream;

use fastrand::Rng;
use tickchart::debugger::protocol::{self, Choice, Hello, Message, OwnedRecorded, OwnedValue, read_frame, write_frame};
use tickchart::{Chart, Program};
use tickchart_fuzz::samples::{SAMPLES, Sample};
use tickchart_fuzz::{cbor, exercise};
use tickchart_trace::TraceWriter;

fn hello(token: &str) -> Vec<u8> {
    let mut frame = Vec::new();
    write_frame(&mut frame, &Hello::new(token), protocol::REQUEST_BYTES).unwrap();
    frame
}

fn turret() -> &'static Sample {
    SAMPLES.iter().find(|sample| sample.file_name == "turret.sctx").unwrap()
}

/// This process's own listener, with a chart to look at and a client's connection.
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
        socket.write_all(&hello(token)).unwrap();
        socket.read_exact(&mut [0; 4]).unwrap();
        socket.set_nonblocking(true).unwrap();
        let mut chart = turret().load();
        let instance = exercise::populate_and_play(&mut chart);
        chart.set_name(instance, "Türmchen").unwrap();
        Self { chart, socket, unsent: Vec::new() }
    }

    fn choose(&mut self, choice: &Choice) {
        if self.unsent.is_empty() {
            let _ = write_frame(&mut self.unsent, choice, protocol::REQUEST_BYTES);
        }
        self.unsent.drain(..self.socket.write(&self.unsent).unwrap_or(0));
        self.chart.tick_all(0.1).unwrap();
        assert!(io::copy(&mut self.socket, &mut io::sink()).is_err(), "the game hung up on a valid choice");
    }
}

thread_local! {
    static GAME: RefCell<Game> = RefCell::new(Game::new());
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // The listener accepts connections only twenty times a second, so its check of a hello is called directly.
    if let Ok(Some(hello)) = read_frame::<Hello>(&mut &*input, protocol::REQUEST_BYTES) {
        assert!(hello.check("0123abcd").is_err() || hello.token == "0123abcd", "accepted without the token");
    }
    let mut rest = input;
    while let Ok(Some(choice)) = read_frame(&mut rest, protocol::REQUEST_BYTES) {
        GAME.with_borrow_mut(|game| game.choose(&choice));
    }
    let (mut rest, mut writer) = (input, None);
    while let Ok(Some(message)) = read_frame(&mut rest, protocol::MESSAGE_BYTES) {
        match message {
            Message::Definition(definition) => drop(Program::from_bytes(&definition.program)),
            Message::Recorded(owned) => {
                let writer = writer.get_or_insert_with(|| TraceWriter::new(&turret().load(), io::sink()).unwrap());
                let _ = owned.with_borrowed(|recorded| writer.hear(recorded));
            }
            _ => {}
        }
    }
});

fn genuine_frame(rng: &mut Rng) -> Vec<u8> {
    let mut chart = turret().load();
    let instance = chart.create().unwrap();
    let records = [
        OwnedRecorded::Snapshot(chart.snapshot_instance(instance).unwrap()),
        OwnedRecorded::Set("powered".into(), OwnedValue::Bool(true)),
        OwnedRecorded::Set("callsign".into(), OwnedValue::String("north".into())),
        OwnedRecorded::Send("hit".into(), vec![OwnedValue::Int(3), OwnedValue::Vec3([1.0; 3])]),
        OwnedRecorded::Call(SAMPLES[0].program.functions.last().unwrap().clone()),
        OwnedRecorded::Answer(Some(0), OwnedValue::Entity(2)),
        OwnedRecorded::Tick(0.5),
        OwnedRecorded::Force(chart.states().last().unwrap().1.key.clone()),
        OwnedRecorded::Start,
        OwnedRecorded::Stop,
    ];
    let (mut frame, choice) = (Vec::new(), Choice { chart: Some(1), instance: Some((0, 1)), filter: "türm".into() });
    match rng.u8(..4) {
        0 => write_frame(&mut frame, &choice, usize::MAX).unwrap(),
        _ => write_frame(&mut frame, &Message::Recorded(rng.choice(records).unwrap()), usize::MAX).unwrap(),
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
        0 => Some(hello("0123abcd")),
        1 => Some(genuine_frame(&mut rng)),
        2..10 => Some([&data[..size], &genuine_frame(&mut rng)].concat()),
        10..50 => with_one_frame_mutated(&data[..size], &mut rng),
        _ => None,
    };
    cbor::offer(input, data, size, max_size)
});
