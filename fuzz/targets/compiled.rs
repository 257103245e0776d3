//! The body of a `.tick` file, behind a header that fits it. Whatever loads is played, also through the C ABI.
#![no_main]

use fastrand::Rng;
use tickchart::{Backend, Chart, Program};
use tickchart_fuzz::samples::{SAMPLES, options};
use tickchart_fuzz::{calls, cbor, exercise};

const HEADER_BYTES: usize = 24;

fn file_around(body: &[u8]) -> Vec<u8> {
    let (length, checksum) = ((body.len() as u64).to_le_bytes(), crc32fast::hash(body).to_le_bytes());
    [b"\x89TICK\r\n\n\x01\0\0\0", &length[..], &checksum, body].concat()
}

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    assert!(Program::from_bytes(body).is_err() || tickchart::program::is_compiled(body));
    let file = file_around(body);
    let Ok(program) = Program::from_bytes(&file).map_err(|error| error.to_string()) else { return };
    tickchart::interface_lines(&tickchart::Interface::new(&program));
    let mut options = options();
    options.backend = if body.len().is_multiple_of(2) { Backend::Lanes } else { Backend::Scalar };
    options.time_in_state = body.len().is_multiple_of(3);
    let mut chart = Chart::from_program(program, &options).unwrap();
    let instance = exercise::populate_and_play(&mut chart);
    exercise::persist(&mut chart, instance);
    calls::load_and_inspect(&file);
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut rng = Rng::with_seed(seed.into());
    let body = match rng.u8(..100) {
        0 => rng.choice(&*SAMPLES).map(|sample| sample.program.to_bytes().split_off(HEADER_BYTES)),
        1..15 => None,
        _ => cbor::mutated(&data[..size], &mut rng),
    };
    cbor::offer(body, data, size, max_size)
});
