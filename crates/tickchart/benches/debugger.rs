//! What the studio's listener costs a frame, beside the same frame with the listener off.
//!
//! `cargo bench -p tickchart --bench debugger [-- INSTANCES]`

use std::error::Error;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread;
use std::time::{Duration, Instant};

use tickchart::debugger::protocol::{
    Choice, Hello, HelloReply, MESSAGE_BYTES, Message, REQUEST_BYTES, read_frame, write_frame,
};
use tickchart::{Chart, LoadOptions, debugger};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const GUARD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../benches/guard.sctx");
const FRAMES: usize = 240;
/// The listener asks by the clock, so frames are paced as a game's are.
const FRAME: Duration = Duration::from_micros(16_667);

/// The median, the mean and the slowest tick, in microseconds.
fn measure(chart: &mut Chart, mut between: impl FnMut()) -> Outcome<[f64; 3]> {
    let mut times = Vec::new();
    for _ in 0..FRAMES {
        between();
        thread::sleep(FRAME);
        let start = Instant::now();
        chart.tick_all(FRAME.as_secs_f64())?;
        times.push(start.elapsed().as_secs_f64() * 1e6);
    }
    times.sort_by(f64::total_cmp);
    Ok([times[FRAMES / 2], times.iter().sum::<f64>() / FRAMES as f64, times[FRAMES - 1]])
}

/// Connects as the studio does, and gives the chart's id.
fn attach(chart: &mut Chart, address: &str) -> Outcome<(TcpStream, u64)> {
    let (host, token) = address.trim_start_matches("http://").split_once('/').ok_or("no token")?;
    let (mut socket, mut input, mut byte) = (TcpStream::connect(host)?, Vec::new(), [0]);
    let mut hello = Vec::new();
    write_frame(&mut hello, &Hello::new(token), REQUEST_BYTES)?;
    socket.write_all(&hello)?;
    while read_frame::<HelloReply>(&mut &input[..], REQUEST_BYTES)?.transpose()?.is_none() {
        socket.read_exact(&mut byte)?;
        input.extend(byte);
    }
    input.clear();
    loop {
        socket.read_exact(&mut byte)?;
        input.extend(byte);
        if let Some(message) = read_frame(&mut &input[..], MESSAGE_BYTES)? {
            if let Message::Charts(charts) = message
                && let Some(first) = charts.first()
            {
                socket.set_nonblocking(true)?;
                return Ok((socket, first.id));
            }
            input.clear();
            chart.tick_all(0.0)?;
        }
    }
}

fn main() -> Outcome {
    let instances = std::env::args().skip(1).find_map(|argument| argument.parse().ok()).unwrap_or(10_000);
    let mut chart = Chart::load_file(GUARD, &LoadOptions::default())?;
    (0..instances).try_for_each(|_| chart.create().map(drop))?;
    chart.tick_all(0.0)?;

    let off = measure(&mut chart, || ())?;
    let report = |what: &str, [median, mean, slowest]: [f64; 3]| {
        let ratio = median / off[0];
        println!("{what:<32}{median:>9.1}{ratio:>8.2}×{mean:>9.1}{slowest:>9.1}");
    };
    println!(
        "{:<32}{:>9}{:>9}{:>9}{:>9}",
        format!("{instances} guards, µs per tick"),
        "median",
        "to off",
        "mean",
        "slowest"
    );
    report("off", off);
    let address = debugger::start(0)?;
    report("listening", measure(&mut chart, || ())?);

    let (mut socket, id) = attach(&mut chart, &address)?;
    for (what, instance, reads) in [
        ("counting the crowd", None, true),
        ("and following an instance", Some((0, 1)), true),
        ("and the client reads nothing", Some((0, 1)), false),
    ] {
        let mut choice = Vec::new();
        write_frame(&mut choice, &Choice { chart: Some(id), instance, ..Choice::default() }, REQUEST_BYTES)?;
        socket.write_all(&choice)?;
        let drain = || while reads && socket.read(&mut [0; 4096]).is_ok_and(|length| length > 0) {};
        report(what, measure(&mut chart, drain)?);
    }
    debugger::stop();
    report("off again", measure(&mut chart, || ())?);
    Ok(())
}
