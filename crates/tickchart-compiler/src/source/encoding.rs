//! Text as editors save it.

/// The characters of Windows-1252 from 0x80 to 0x9f. The rest are those of Unicode.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

/// Decodes UTF-8, UTF-16 or UTF-32, with or without a byte order mark, and ends each line with `\n`.
/// Bytes that are not UTF-8 are read as Windows-1252. The error says why the bytes are no text.
pub fn decode_text(bytes: &[u8]) -> Result<String, String> {
    // Without a mark, the zeros of the first character, which is ASCII in every format, give the encoding away.
    let text = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [1..=0x7f, 0, 0, 0, ..] => utf32(bytes, u32::from_le_bytes)?,
        [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=0x7f, ..] => utf32(bytes, u32::from_be_bytes)?,
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => utf16(bytes, u16::from_be_bytes)?,
        _ => utf8_or_windows_1252(bytes),
    };
    // Old Windows tools end a file with Ctrl-Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\u{1a}', '\0']);
    if text.contains('\0') {
        return Err("this is not a text file: it contains zero bytes".to_owned());
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn utf8_or_windows_1252(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(
            chunk.invalid().iter().map(|byte| {
                WINDOWS_1252.chars().nth(usize::from(byte.wrapping_sub(0x80))).unwrap_or(char::from(*byte))
            }),
        );
    }
    text
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (units, rest) = bytes.as_chunks();
    let text: Option<String> = char::decode_utf16(units.iter().copied().map(unit)).map(Result::ok).collect();
    text.filter(|_| rest.is_empty()).ok_or_else(|| "this file starts as UTF-16, but is cut short or damaged".to_owned())
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Result<String, String> {
    let (units, rest) = bytes.as_chunks();
    let text: Option<String> = units.iter().copied().map(unit).map(char::from_u32).collect();
    text.filter(|_| rest.is_empty()).ok_or_else(|| "this file starts as UTF-32, but is cut short or damaged".to_owned())
}

#[cfg(test)]
mod tests {
    use super::decode_text;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let saved = "// Tür “auf”\r\nx\r";
        let marked = format!("\u{feff}{saved}");
        for text in [saved, &marked] {
            let encodings: [Vec<u8>; 5] = [
                text.bytes().collect(),
                text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                text.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect(),
                b"// T\xfcr \x93auf\x94\r\nx\r".to_vec(),
            ];
            for bytes in encodings {
                assert_eq!(decode_text(&bytes).unwrap(), "// Tür “auf”\nx\n");
            }
        }
    }

    #[test]
    fn damaged_text_is_refused() {
        assert!(decode_text(b"\xff\xfea\0b").unwrap_err().contains("UTF-16"));
        assert!(decode_text(b"\x89PNG\0\0\0x").unwrap_err().contains("not a text file"));
    }
}
