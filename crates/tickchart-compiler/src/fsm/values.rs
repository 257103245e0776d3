//! The parts of a condition: its operands and its comparison.

use tickchart_program::BinaryOp;

use super::ini::Text;
use crate::Diagnostic;
use crate::draft::{brief, suggesting};

#[derive(Clone, Copy, Debug)]
pub enum Operand<'a> {
    Number(f64),
    Bool(bool),
    Variable(Text<'a>),
}

/// Each comparison's word, and then its signs.
const COMPARISONS: [(BinaryOp, &[&str]); 6] = [
    (BinaryOp::Equal, &["EQUAL", "=", "=="]),
    (BinaryOp::NotEqual, &["NOT_EQUAL", "!=", "<>"]),
    (BinaryOp::Less, &["LESS_THAN", "<"]),
    (BinaryOp::Greater, &["GREATER_THAN", ">"]),
    (BinaryOp::LessOrEqual, &["LESS_THAN_OR_EQUAL", "<="]),
    (BinaryOp::GreaterOrEqual, &["GREATER_THAN_OR_EQUAL", ">="]),
];

/// The operator and its sign.
pub fn comparison(value: Text<'_>) -> Result<(BinaryOp, &'static str), Diagnostic> {
    let Text { text, span } = value.unquoted();
    let found = COMPARISONS.iter().find(|(_, names)| names.iter().any(|name| name.eq_ignore_ascii_case(text)));
    found.map(|(op, names)| (*op, names[1])).ok_or_else(|| {
        let error = Diagnostic::error("unknown-name", format!("`{}` is not a comparison", brief(text)), span);
        suggesting(error, text, COMPARISONS.iter().map(|(_, names)| names[0]), || {
            "write `=`, `!=`, `<`, `>`, `<=` or `>=`, or a word such as `LESS_THAN_OR_EQUAL`".to_owned()
        })
    })
}

pub fn operand(value: Text<'_>) -> Result<Operand<'_>, Diagnostic> {
    let name @ Text { text, span } = value.unquoted();
    if let Some(truth) = [false, true].into_iter().find(|truth| text.eq_ignore_ascii_case(&truth.to_string())) {
        return Ok(Operand::Bool(truth));
    }
    let is_quoted = value.inside_quotes().is_some();
    if text.trim_start_matches(['+', '-']).starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return match text.parse::<f64>() {
            Ok(number) if number.is_finite() => Ok(Operand::Number(number)),
            Ok(_) => Err(Diagnostic::error("number", "this number does not fit in a float", span)),
            Err(_) => Err(Diagnostic::error("number", format!("`{}` is not a number", brief(text)), span)
                .help("write a number like `1000` or `0.5`: with a point, and with no commas, blanks or units")),
        };
    }
    let is_part_of_name = |character: char| character.is_alphanumeric() || "_.:- ".contains(character);
    if !is_quoted && (!text.chars().all(is_part_of_name) || text.starts_with('-') || text.contains(" -")) {
        let error = Diagnostic::error("syntax", format!("`{}` is neither a number nor a variable", brief(text)), span);
        return Err(error.help("a table does no arithmetic; if this is one variable's name, put it in quotes"));
    }
    Ok(Operand::Variable(name))
}

pub fn variable(value: Text<'_>) -> Result<Text<'_>, Diagnostic> {
    match operand(value)? {
        Operand::Variable(name) => Ok(name),
        _ => Err(Diagnostic::error("syntax", "`VAR` must name a variable", value.span)
            .help("the number, `true` or `false` goes in `VAL`")),
    }
}
