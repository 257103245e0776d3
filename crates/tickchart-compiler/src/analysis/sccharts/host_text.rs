//! The little of C that charts use in backticks: constants, and calls whose arguments are constants.

use rustc_hash::FxHashMap;
use tickchart_program::ValueType;
use tickchart_syntax::sctx::unescape;

use crate::resolver::Roots;
use crate::suggest::closest;

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Bool(bool),
    Int(i32),
    Float(f64),
    String(String),
}

/// Why backtick text has no value: the error's code and message, and what to do.
#[derive(Debug)]
pub struct Refusal {
    pub code: &'static str,
    pub message: String,
    pub help: Vec<String>,
}

#[derive(Debug, Default)]
pub struct HostConstants {
    given: FxHashMap<String, String>,
    /// A name has several texts where the header chooses with `#if`.
    defined: FxHashMap<String, Vec<String>>,
    pub missing_headers: Vec<String>,
    /// Why the first header outside the root was not read.
    pub refused_header: Option<String>,
}

impl HostConstants {
    pub fn new(defines: &[(String, String)]) -> Self {
        Self { given: defines.iter().cloned().collect(), ..Self::default() }
    }

    /// Takes the definitions without parameters from C text.
    pub fn read(&mut self, text: &str) {
        for line in without_comments(&text.replace("\\\n", "")).lines() {
            let definition = directive(line, "define").and_then(|rest| rest.split_once(char::is_whitespace));
            if let Some((name, value)) = definition.filter(|(name, _)| is_identifier(name)) {
                let texts = self.defined.entry(name.to_owned()).or_default();
                if texts.len() < 2 && !texts.iter().any(|text| text == value.trim()) {
                    texts.push(value.trim().to_owned());
                }
            }
        }
    }

    /// The value of a C literal, or of a name that is defined as one.
    pub fn value(&self, text: &str) -> Result<Literal, Refusal> {
        let name = text.trim();
        let refuse = |message: String, name: &str| Refusal {
            code: "host-constant",
            message,
            help: vec![format!("give it a number or a quoted string: `-D {name}=…`, or a define in the load options")],
        };
        let mut text = name;
        // One name may stand for another, but not without end.
        for _ in 0..32 {
            text = without_parentheses(text);
            if let Some(literal) = literal(text) {
                return Ok(literal);
            }
            text = match (self.given.get(text), self.defined.get(text).map(Vec::as_slice)) {
                (Some(value), _) | (None, Some([value])) => value,
                (None, Some(_)) => {
                    return Err(refuse(format!("`{text}` is defined twice, with different values"), text));
                }
                (None, None) if text != without_parentheses(name) => break,
                (None, None) if is_identifier(text) => return Err(self.undefined(text)),
                (None, None) => return Err(not_understood()),
            };
        }
        Err(refuse(format!("the host constant `{name}` is `{text}`, which is no plain number or string"), name))
    }

    fn undefined(&self, name: &str) -> Refusal {
        let known = self.given.keys().chain(self.defined.keys()).map(String::as_str);
        let mut help: Vec<String> =
            closest(name, known).map(|other| format!("did you mean `{other}`?")).into_iter().collect();
        help.push(format!(
            "pass `-D {name}=…` or a define in the load options, or add `#hostcode \"#define {name} …\"`"
        ));
        help.extend(self.missing_headers.first().map(|path| format!("`{path}`, which may define it, was not found")));
        let mut message = format!("the host constant `{name}` has no value");
        if let Some(refusal) = &self.refused_header {
            message += &format!(", and the header {refusal}");
            help.insert(0, Roots::HELP.to_owned());
        }
        Refusal { code: "host-constant", message, help }
    }
}

fn not_understood() -> Refusal {
    let help = [
        "backticks may hold the name of a host constant, or a call whose arguments are such names or literals",
        "write calculations and assignments without backticks: do x = y * `SCALE`",
        "to pass variables to a host function, declare it, `extern void play(int sound)`, and call `play(x)`",
    ];
    Refusal {
        code: "host-code",
        message: "Tickchart cannot run this C code".to_owned(),
        help: help.map(str::to_owned).into(),
    }
}

/// The function and the arguments' texts, if `text` is one call.
pub fn call(text: &str) -> Option<(&str, Vec<&str>)> {
    let (name, rest) = text.trim().trim_end_matches(';').trim_end().strip_suffix(')')?.split_once('(')?;
    let (mut arguments, mut start, mut depth) = (Vec::new(), 0, 0usize);
    for (at, character) in outside_quotes(rest) {
        match character {
            '(' => depth += 1,
            ')' => depth = depth.checked_sub(1)?,
            ',' if depth == 0 => arguments.push(&rest[std::mem::replace(&mut start, at + 1)..at]),
            _ => {}
        }
    }
    if !rest.trim().is_empty() {
        arguments.push(&rest[start..]);
    }
    is_identifier(name.trim()).then_some((name.trim(), arguments))
}

/// The files that C text includes with quotes.
pub fn includes(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| directive(line, "include")?.strip_prefix('"')?.split('"').next())
}

/// Our type for a C type.
pub fn value_type(c_type: &str) -> Option<ValueType> {
    let spaced = c_type.replace('*', " * ");
    let words: Vec<&str> = spaced.split_whitespace().filter(|word| !matches!(*word, "const" | "volatile")).collect();
    let is_integer = |word: &&str| {
        let width = word.trim_start_matches('u').strip_prefix("int").map(|rest| rest.trim_end_matches("_t"));
        matches!(*word, "signed" | "unsigned" | "char" | "short" | "long" | "size_t" | "ssize_t" | "time_t" | "clock_t")
            || matches!(width, Some("" | "8" | "16" | "32" | "64"))
    };
    match words[..] {
        ["bool" | "_Bool"] => Some(ValueType::Bool),
        ["float" | "double"] | ["long", "double"] => Some(ValueType::Float),
        ["char", "*"] => Some(ValueType::String),
        [_, ..] if words.iter().all(is_integer) => Some(ValueType::Int),
        _ => None,
    }
}

fn directive<'t>(line: &'t str, name: &str) -> Option<&'t str> {
    Some(line.trim().strip_prefix('#')?.trim_start().strip_prefix(name)?.trim_start())
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn without_parentheses(mut text: &str) -> &str {
    while let Some(inner) = text.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        text = inner;
    }
    text.trim()
}

fn outside_quotes(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut quote, mut escaped) = (None, false);
    text.char_indices().filter(move |(_, character)| {
        let was_outside = quote.is_none();
        match quote {
            None if matches!(character, '"' | '\'') => quote = Some(*character),
            Some(closer) if *character == closer && !escaped => quote = None,
            _ => {}
        }
        escaped = *character == '\\' && !escaped;
        was_outside && quote.is_none()
    })
}

fn without_comments(mut text: &str) -> String {
    let mut kept = String::new();
    while !text.is_empty() {
        let line = text.split_inclusive('\n').next().unwrap_or(text);
        let start =
            outside_quotes(line).map(|(at, _)| at).find(|at| matches!(line.get(*at..at + 2), Some("//" | "/*")));
        let (code, rest) = text.split_at(start.unwrap_or(line.len()));
        kept.push_str(code);
        text = match start {
            Some(_) if rest.starts_with("/*") => rest[2..].split_once("*/").map_or("", |(_, after)| after),
            Some(_) => rest.find('\n').map_or("", |end| &rest[end..]),
            None => rest,
        };
    }
    kept
}

fn literal(text: &str) -> Option<Literal> {
    let is_quoted = |quote: char| text.len() >= 2 && text.starts_with(quote) && text.ends_with(quote);
    if (is_quoted('"') || is_quoted('\'')) && outside_quotes(text).next().is_none() {
        let content = unescape(text);
        return match content.as_bytes() {
            _ if is_quoted('"') => Some(Literal::String(content)),
            [character] => Some(Literal::Int((*character).into())),
            _ => None,
        };
    }
    if let Ok(value) = text.parse() {
        return Some(Literal::Bool(value));
    }
    let (sign, digits) = text.strip_prefix('-').map_or((1, text.trim_start_matches('+')), |rest| (-1, rest));
    let digits = digits.trim_start().to_ascii_lowercase();
    let whole = Some(digits.trim_end_matches(['u', 'l']))
        .filter(|whole| whole.starts_with(|c: char| c.is_ascii_digit() || c == '.'))?;
    if let Some(hex) = whole.strip_prefix("0x") {
        return u32::from_str_radix(hex, 16).ok().map(|bits| Literal::Int((bits as i32).wrapping_mul(sign)));
    }
    if whole.bytes().all(|byte| byte.is_ascii_digit()) {
        let value = i64::from_str_radix(whole, if whole.starts_with('0') { 8 } else { 10 }).ok()?;
        return i32::try_from(value * i64::from(sign)).ok().map(Literal::Int);
    }
    let value: f64 = whole.trim_end_matches('f').parse().ok()?;
    value.is_finite().then_some(Literal::Float(value * f64::from(sign)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_definitions_are_read() {
        let mut constants = HostConstants::new(&[("GIVEN".into(), "7".into())]);
        constants.read(
            "#define GIVEN 1\n # define HEX 0x10u // sixteen\n#define OCTAL (-010)\n/* #define GONE 1\n */\n\
             #define RATE \\\n 2.5f\n#define URL \"a://b\"\n#define ALIAS HEX\n#define SUM (1)+(2)\n#define LOOP LOOP\n\
             #ifdef X\n#define EITHER 1\n#else\n#define EITHER 2\n#endif\n#define TWICE(x) 2\n#define HUGE 3000000000",
        );
        let value = |name: &str| constants.value(name).ok();
        assert_eq!(value("GIVEN"), Some(Literal::Int(7)));
        assert_eq!(value("ALIAS"), Some(Literal::Int(16)));
        assert_eq!(value("OCTAL"), Some(Literal::Int(-8)));
        assert_eq!(value("RATE"), Some(Literal::Float(2.5)));
        assert_eq!(value("URL"), Some(Literal::String("a://b".into())));
        for name in ["GONE", "SUM", "LOOP", "EITHER", "TWICE", "HUGE"] {
            assert_eq!(value(name), None, "{name}");
        }
    }

    #[test]
    fn calls_are_split_outside_strings() {
        assert_eq!(call(r#"printf("a, %d)\n", N);"#), Some(("printf", vec![r#""a, %d)\n""#, " N"])));
        assert_eq!(call("beep( )"), Some(("beep", vec![])));
        assert_eq!(call("a(); b()"), None);
        assert_eq!(call("x = f(1)"), None);
    }

    #[test]
    fn c_number_types_map_to_ours() {
        for name in ["int", "unsigned long long", "uint8_t", "const short", "int32"] {
            assert_eq!(value_type(name), Some(ValueType::Int), "{name}");
        }
        assert_eq!(value_type("double"), Some(ValueType::Float));
        assert_eq!(value_type("const char*"), Some(ValueType::String));
        assert_eq!(value_type("FILE*"), None);
    }
}
