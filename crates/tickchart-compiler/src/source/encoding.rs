//! Turns the bytes of a file into text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{UTF_8, WINDOWS_1252};

/// The detector takes a country's domain as its hint. Any Western one makes it expect Windows-1252.
const WESTERN_DOMAIN: &[u8] = b"uk";

/// Decodes UTF-8, Windows-1252, or UTF-16 with a byte order mark, and ends each line with `\n`.
/// The error says why the bytes are none of these.
pub fn decode_text(bytes: &[u8]) -> Result<String, String> {
    decode(bytes).map(|(text, _)| text)
}

/// Ends each line with `\n`, and drops the marks that some tools put around a file: a second byte order mark, or Ctrl-Z.
pub fn clean_text(text: &str) -> String {
    text.trim_start_matches('\u{feff}').trim_end_matches(['\u{1a}', '\0']).replace("\r\n", "\n").replace('\r', "\n")
}

/// Also gives the name of another code page, if text that was read as Windows-1252 looks more like that.
pub fn decode(bytes: &[u8]) -> Result<(String, Option<&'static str>), String> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector is slow, and words in ASCII tell it nothing.
    for word in bytes.split_inclusive(u8::is_ascii_whitespace).filter(|word| !word.is_ascii()) {
        detector.feed(word, false);
    }
    detector.feed(&[], true);
    // The detector is sure of UTF-8, but only guesses between code pages, and the language has one of those.
    let guess = detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow);
    // A byte order mark overrides this.
    let (text, encoding, is_damaged) = if guess == UTF_8 { UTF_8 } else { WINDOWS_1252 }.decode(bytes);
    let text = clean_text(&text);
    if text.contains('\0') {
        Err("this file has zero bytes, so it is not text, or it is UTF-32, or UTF-16 without a byte order mark".into())
    } else if is_damaged {
        let line = text.split('\n').take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count() + 1;
        Err(format!("this file is marked as {}, but is damaged or cut short in line {line}", encoding.name()))
    } else {
        Ok((text, (encoding == WINDOWS_1252 && guess != encoding).then(|| guess.name())))
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

    use super::{decode, decode_text};

    fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(unit).collect()
    }

    #[test]
    fn every_encoding_gives_the_same_text() {
        for words in ["Tür", "it’s", "„Tür auf“", "naïve", "£5", "µs", "«oui»", "così", "smörgås", "«é»", "……"]
        {
            let saved = format!("a\r\nb\r// {words}");
            let marked = format!("\u{feff}{saved}");
            for bytes in [
                saved.as_bytes(),
                marked.as_bytes(),
                format!("\u{feff}{marked}\u{1a}").as_bytes(),
                &utf16(&marked, u16::to_le_bytes),
                &utf16(&marked, u16::to_be_bytes),
                &WINDOWS_1252.encode(&saved).0,
            ] {
                assert_eq!(decode_text(bytes), Ok(format!("a\nb\n// {words}")));
            }
        }
    }

    #[test]
    fn any_single_character_of_windows_1252_is_read_as_such() {
        for byte in 0x80..=0xff {
            let character = WINDOWS_1252.decode(&[byte]).0.into_owned();
            for (before, after) in [("\"", "\""), ("// a", "b\n"), ("// A", "B\n"), ("// ", "b"), ("// a", "")] {
                let bytes = [before.as_bytes(), &[byte], after.as_bytes()].concat();
                // Five bytes have no character, and are given control codes.
                if !character.contains(char::is_control) {
                    assert_eq!(decode_text(&bytes), Ok(format!("{before}{character}{after}")));
                }
            }
        }
    }

    #[test]
    fn another_code_page_is_named() {
        let guess = |bytes: &[u8]| decode(bytes).unwrap().1;
        assert_eq!(guess(&SHIFT_JIS.encode("// ドアを開ける").0), Some("Shift_JIS"));
        assert_eq!(guess(&WINDOWS_1251.encode("// открыть дверь").0), Some("windows-1251"));
        assert_eq!(guess(&WINDOWS_1252.encode("// Tür öffnen").0), None);
        assert_eq!(guess(&utf16("\u{feff}// Tür", u16::to_le_bytes)), None);
    }

    #[test]
    fn other_encodings_and_damaged_text_are_refused() {
        let utf32: Vec<u8> = "\u{feff}ab".chars().flat_map(|character| u32::from(character).to_le_bytes()).collect();
        let cases: [(&[u8], &str); 5] = [
            (b"\x89PNG\0\0\0x", "not text"),
            (&utf32, "UTF-32"),
            (&utf16("ab", u16::to_be_bytes), "without a byte order mark"),
            (b"\xff\xfea\0b", "UTF-16LE, but is damaged or cut short in line 1"),
            (b"\xef\xbb\xbfa\nT\xfcr\n", "UTF-8, but is damaged or cut short in line 2"),
        ];
        for (bytes, cause) in cases {
            let outcome = decode_text(bytes);
            assert!(outcome.as_ref().is_err_and(|error| error.contains(cause)), "{outcome:?} should say {cause:?}");
        }
    }
}
