//! KIELER's `.ktrace` files, which have `place = value`, and `.eso` files, which have `signal` or `signal(value)`.

use super::Editor;
use super::vocabulary::Vocabulary;

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '\'')
}

/// The length of a string that starts `text`, with its quotes.
fn string_length(text: &str) -> usize {
    let mut is_escaped = true;
    let end = text.find(|character| {
        let ends = character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        ends
    });
    end.map_or(text.len(), |end| end + 1)
}

/// The words, strings and signs, without comments, pragmas and the `^` before a word.
fn tokens(mut rest: &str) -> Vec<&str> {
    // A pragma goes to the end of its line, or of the braces that open in it.
    let (mut tokens, mut pragma_depth) = (Vec::new(), None::<usize>);
    while let Some(first) = rest.chars().next() {
        let (length, is_token) = match first {
            '/' if rest.starts_with("//") => (rest.find('\n').unwrap_or(rest.len()), false),
            '/' if rest.starts_with("/*") => (rest[2..].find("*/").map_or(rest.len(), |end| end + 4), false),
            '"' => (string_length(rest), true),
            _ if rest.starts_with("=>") || rest.starts_with("%%") => (2, true),
            _ if is_in_word(first) => (rest.find(|character| !is_in_word(character)).unwrap_or(rest.len()), true),
            _ => (first.len_utf8(), !first.is_whitespace() && first != '^'),
        };
        pragma_depth = match (first, pragma_depth) {
            ('#', None) => Some(0),
            ('\n', Some(0)) => None,
            ('{', Some(depth)) => Some(depth + 1),
            ('}', Some(depth)) => Some(depth.saturating_sub(1)),
            (_, unchanged) => unchanged,
        };
        tokens.extend((is_token && pragma_depth.is_none()).then(|| &rest[..length]));
        rest = &rest[length..];
    }
    tokens
}

pub fn update(editor: &mut Editor, names: &Vocabulary, is_eso: bool) {
    let tokens = tokens(editor.text);
    let (mut rest, mut previous, mut ty) = (&tokens[..], "", None);
    while let [first, after @ ..] = rest {
        rest = after;
        if let Some((text, ty)) = first.strip_prefix('"').and_then(|inner| inner.strip_suffix('"')).zip(ty) {
            names.update_enum_value(editor, text, ty);
        } else if first.starts_with(|character: char| character.is_alphabetic() || character == '_') {
            let mut words = vec![*first];
            while let [".", _, after @ ..] | ["[", _, "]", after @ ..] = rest {
                words.extend((rest[0] == ".").then_some(rest[1]));
                rest = after;
            }
            let is_assigned = rest.first() == Some(&"=");
            if is_eso && !is_assigned && !matches!(previous, "!" | "%" | "%%" | "=" | "(") {
                names.update_place(editor, &words);
                ty = names.signal(&words.join(".")).and_then(|[signal, _]| Some(signal.parameters.first()?.ty));
            } else if is_assigned {
                ty = if is_eso { None } else { names.update_place(editor, &words) };
            }
        }
        previous = first;
    }
}
