use ciborium::Value;
use tickchart_program::{FORMAT_VERSION, FormatError, Program, is_compiled, limits};

use crate::sample::{lamp, nested, on_small_stack};

const HEADER_BYTES: usize = 24;

/// A file with a correct header, whatever the body is.
fn file_around(body: &[u8]) -> Vec<u8> {
    let start = &lamp().to_bytes()[..12];
    let mut checksum = crc32fast::Hasher::new_with_initial(FORMAT_VERSION);
    checksum.update(body);
    [start, &(body.len() as u64).to_le_bytes(), &checksum.finalize().to_le_bytes(), body].concat()
}

fn error_for(bytes: &[u8]) -> String {
    Program::from_bytes(bytes).unwrap_err().to_string()
}

#[test]
fn a_program_comes_back_as_it_was() {
    let bytes = lamp().to_bytes();
    assert!(is_compiled(&bytes));
    assert_eq!(Program::from_bytes(&bytes), Ok(lamp()));
}

#[test]
fn source_text_is_not_compiled() {
    assert!(!is_compiled(b"") && !is_compiled(b"scchart Lamp {}"));
    assert_eq!(Program::from_bytes(b"scchart Lamp {}"), Err(FormatError::NotCompiled));
}

#[test]
fn every_truncation_is_named() {
    let bytes = lamp().to_bytes();
    for length in 5..bytes.len() {
        assert_eq!(Program::from_bytes(&bytes[..length]), Err(FormatError::Truncated), "{length} bytes");
    }
}

#[test]
fn every_flipped_bit_is_noticed() {
    let mut bytes = lamp().to_bytes();
    for bit in 0..bytes.len() * 8 {
        bytes[bit / 8] ^= 1 << (bit % 8);
        assert!(Program::from_bytes(&bytes).is_err(), "bit {bit}");
        bytes[bit / 8] ^= 1 << (bit % 8);
    }
}

#[test]
fn damage_is_explained() {
    let bytes = lamp().to_bytes();
    assert!(error_for(&[&bytes[..], b"\n"].concat()).contains("past its stated length"));
    assert!(error_for(&[&bytes[..5], &bytes[6..]].concat()).contains("line ends"));
    assert!(error_for(&file_around(&[&bytes[HEADER_BYTES..], &[0]].concat())).contains("ends before the file"));
    assert!(error_for(&Program::default().to_bytes()).contains("invalid (strings: "));
}

#[test]
fn a_newer_version_asks_for_an_update() {
    let mut bytes = lamp().to_bytes();
    bytes[8..12].copy_from_slice(&(FORMAT_VERSION + 1).to_le_bytes());
    assert_eq!(Program::from_bytes(&bytes), Err(FormatError::NewerVersion(FORMAT_VERSION + 1)));
}

#[test]
fn fields_from_later_versions_are_skipped() {
    let mut program = Value::serialized(&lamp()).unwrap();
    program.as_map_mut().unwrap().push(("colours".into(), Value::Array(vec!["red".into(), 2.into()])));
    let mut body = Vec::new();
    ciborium::into_writer(&program, &mut body).unwrap();
    assert_eq!(Program::from_bytes(&file_around(&body)), Ok(lamp()));
}

#[test]
fn the_deepest_program_loads_on_a_small_stack() {
    on_small_stack(|| {
        let deepest = nested(limits::STATEMENT_DEPTH, limits::EXPRESSION_DEPTH);
        assert_eq!(Program::from_bytes(&deepest.to_bytes()), Ok(deepest));
    });
}

#[test]
fn endless_nesting_is_refused_on_a_small_stack() {
    let code = b"\xa1\x68routines\x81\xa1\x64body\x81";
    let assignment = [&code[..], b"\xa1\x66Assign\x82\x00"].concat();
    let unknown_field = b"\xa1\x61x";
    let cases: [(&[u8], &[u8]); 5] = [
        (code, b"\xa1\x62If\x83\x69DeltaTime\x81"),
        (&assignment, b"\xa1\x65Unary\x82\x63Not"),
        (unknown_field, b"\x81"),
        (unknown_field, b"\xa1\x00"),
        (unknown_field, b"\xc6"),
    ];
    for (start, level) in cases {
        let file = file_around(&[start, &level.repeat(100_000)].concat());
        on_small_stack(move || assert!(error_for(&file).contains("damaged"), "{}", error_for(&file)));
    }
}

#[test]
fn stated_sizes_are_not_believed() {
    let huge = b"\x00\x00\x10\x00\x00\x00\x00\x00";
    for start in [&b"\xa1\x69registers\x9b"[..], b"\xa1\x67strings\x81\x7b"] {
        assert!(error_for(&file_around(&[start, huge].concat())).contains("ends early"));
    }
}
