//! Keeps an author's text from becoming code.

/// Whether a character ends a line for some compiler.
fn is_line_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Control characters, and the marks that make an editor show code in another order than it runs.
fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Lines that stay inside a comment of any language: none ends a block comment, or joins the next line to itself.
pub fn comment_lines(text: &str) -> Vec<String> {
    let clean = |line: &str| {
        let line = line.replace(is_invisible, " ").replace("*/", "* /").replace("/*", "/ *").replace("??/", "?? /");
        let line = line.trim_end();
        if line.ends_with('\\') { format!("{line}.") } else { line.to_owned() }
    };
    text.trim().replace("\r\n", "\n").split_terminator(is_line_break).map(clean).collect()
}

/// Text for an XML documentation comment.
pub fn xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// A quoted literal in ASCII, with `escape` for each character that has no plain form.
fn literal(text: &str, escape: impl Fn(char) -> String) -> String {
    let convert = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        '\n' => "\\n".to_owned(),
        ' '..='~' => character.to_string(),
        _ => escape(character),
    };
    format!("\"{}\"", text.chars().map(convert).collect::<String>())
}

/// A C or C++ literal that holds the text as UTF-8, whatever the compiler's character set.
pub fn c_string(text: &str) -> String {
    let octal = |character: char| character.to_string().bytes().map(|byte| format!("\\{byte:03o}")).collect();
    // Two question marks could begin a trigraph.
    literal(text, octal).replace('?', "\\?")
}

/// A C# literal.
pub fn csharp_string(text: &str) -> String {
    literal(text, |character| character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect())
}

/// A GDScript literal.
pub fn gdscript_string(text: &str) -> String {
    literal(text, |character| format!("\\U{:06x}", u32::from(character)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_cannot_end_itself_or_swallow_a_line() {
        let lines = comment_lines("a */ b\r\nc\\ \u{2028}d??/\re\u{202e}f/*/");
        assert_eq!(lines, ["a * / b", "c\\.", "d?? /", "e f/ * /"]);
        assert!(comment_lines(" \n").is_empty());
    }

    #[test]
    fn literals_are_ascii() {
        let text = "\"\\\n??/\0ü😀1";
        assert_eq!(c_string(text), r#""\"\\\n\?\?/\000\303\274\360\237\230\2001""#);
        assert_eq!(csharp_string(text), r#""\"\\\n??/\u0000\u00fc\ud83d\ude001""#);
        assert_eq!(gdscript_string(text), r#""\"\\\n??/\U000000\U0000fc\U01f6001""#);
    }
}
