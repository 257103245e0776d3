//! Formats a file's bytes, and keeps the way in which it was saved.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use tickchart_compiler::decode_text;

use super::{FILE_BYTES, FormatError, format};
use crate::Document;

/// The formatted content of the file `path`, with its encoding, its byte order mark and the ending of its first line.
pub fn format_file(path: &str, bytes: &[u8]) -> Result<Vec<u8>, FormatError> {
    if bytes.len() > FILE_BYTES {
        return Err(FormatError::TooLarge);
    }
    saved_like(bytes, &format(&Document::new(path, &decode_text(bytes).map_err(FormatError::Encoding)?))?)
}

/// The bytes of `text` with the encoding and byte order mark of the file `old`, and the ending of its first line.
pub fn saved_like(old: &[u8], text: &str) -> Result<Vec<u8>, FormatError> {
    let unmarked = || (if str::from_utf8(old).is_ok() { UTF_8 } else { WINDOWS_1252 }, 0);
    let (encoding, mark) = Encoding::for_bom(old).unwrap_or_else(unmarked);
    let ending = line_ending(&encoding.decode(old).0);
    let content = [&old[..mark], &encode(&text.replace('\n', ending), encoding)].concat();
    if content.len() > FILE_BYTES {
        Err(FormatError::TooLarge)
    } else if decode_text(&content).as_deref() != Ok(text) {
        Err(FormatError::Encoding("this file cannot be written back in its encoding; save it as UTF-8".to_owned()))
    } else {
        Ok(content)
    }
}

fn line_ending(text: &str) -> &'static str {
    let rest = text.find(['\r', '\n']).map_or("", |at| &text[at..]);
    ["\r\n", "\r"].into_iter().find(|ending| rest.starts_with(ending)).unwrap_or("\n")
}

fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    // encoding_rs only reads UTF-16.
    if encoding == UTF_16LE {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else if encoding == UTF_16BE {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    } else {
        encoding.encode(text).0.into_owned()
    }
}
