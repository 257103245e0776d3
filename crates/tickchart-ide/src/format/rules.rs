//! The style: the gap between two neighbours in a node.

use tickchart_syntax::Kind;

use super::gap::{Break, Gap};
use crate::Language;

/// A token or a node beside a gap.
#[derive(Clone, Copy)]
pub struct Piece<'t> {
    pub kind: Kind,
    /// Its token next to the gap.
    pub edge: &'t str,
    pub is_token: bool,
}

impl Piece<'_> {
    /// Whether it is one of these tokens, and not a node that starts or ends with it.
    fn is(self, texts: &[&str]) -> bool {
        self.is_token && texts.iter().any(|text| self.edge.eq_ignore_ascii_case(text))
    }

    pub fn is_opener(self) -> bool {
        self.is(&["(", "[", "{"])
    }
}

/// The innermost node around a gap.
pub struct Parent<'t> {
    pub kind: Kind,
    /// What it has in front of the gap.
    pub left: Piece<'t>,
    /// The level and the number of its first line.
    pub level: usize,
    pub line: usize,
    pub starts_line: bool,
    /// Whether a line was started since.
    pub spans_lines: bool,
    /// Whether a line was started behind its last opening bracket.
    pub has_open_line: bool,
    /// Whether it is a body that stays on one line.
    pub is_one_line: bool,
}

impl Parent<'_> {
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            left: Piece { kind: Kind::End, edge: "", is_token: false },
            level: 0,
            line: 0,
            starts_line: false,
            spans_lines: false,
            has_open_line: false,
            is_one_line: false,
        }
    }

    fn beside(&self, line_break: Break) -> Gap {
        Gap::new(line_break, self.level)
    }

    fn inside(&self, line_break: Break) -> Gap {
        Gap::new(line_break, self.level + 1)
    }
}

pub fn gap(language: Language, parent: &Parent, right: Piece) -> Gap {
    let structure = match (parent.kind, parent.left.kind) {
        (Kind::File, Kind::Chart | Kind::Behavior) => Some(parent.beside(Break::Paragraph)),
        (Kind::File, _) => Some(parent.beside(Break::Item)),
        _ if language == Language::Behavior => in_script(parent, right),
        _ => in_chart(parent, right),
    };
    structure.unwrap_or_else(|| in_item(parent, right))
}

/// The lines of a `.sctx` file.
fn in_chart(parent: &Parent, right: Piece) -> Option<Gap> {
    let left = parent.left;
    Some(match parent.kind {
        Kind::Body | Kind::Block => match () {
            () if right.is(&[";"]) => parent.inside(Break::Never).spaced(left.is_opener()),
            () if right.is(&["}"]) && left.is_opener() => parent.beside(Break::Never).spaced(false).closing(),
            () if parent.is_one_line => parent.inside(Break::Never),
            () if right.is(&["}"]) => parent.beside(Break::Item).closing(),
            () if left.is(&["{", ":"]) => parent.inside(Break::Line),
            () if left.kind == Kind::Annotations => parent.inside(Break::Kept),
            () => parent.inside(Break::Item),
        },
        Kind::State if right.kind == Kind::Transition => parent.inside(Break::Item),
        Kind::Effects if right.kind != Kind::Block || !left.is(&["do"]) => return None,
        _ if parent.kind == Kind::Annotations || left.kind == Kind::Annotations => {
            if parent.starts_line {
                parent.beside(Break::Kept)
            } else {
                parent.inside(Break::Kept)
            }
        }
        _ if matches!(right.kind, Kind::Body | Kind::Block) => parent.beside(Break::Never).spaced(right.edge != ":"),
        Kind::If if right.is(&["else"]) || left.is(&["else"]) => parent.beside(Break::Never),
        _ => return None,
    })
}

/// The lines of a `.behavior` file.
fn in_script(parent: &Parent, right: Piece) -> Option<Gap> {
    Some(match parent.kind {
        Kind::Behavior if right.is(&["begin"]) => parent.beside(Break::Line),
        Kind::Behavior | Kind::Block if right.is(&["end"]) => parent.beside(Break::Item).closing(),
        Kind::Behavior if right.kind != Kind::Section => parent.inside(Break::Never),
        Kind::Behavior | Kind::Block | Kind::Section if parent.left.is_token => parent.inside(Break::Line),
        Kind::Behavior | Kind::Block | Kind::Section => parent.inside(Break::Item),
        _ if right.kind == Kind::Block => parent.beside(Break::Line),
        Kind::If if right.is(&["else"]) => parent.beside(if parent.spans_lines { Break::Line } else { Break::Kept }),
        Kind::If if right.is(&["then"]) => parent.inside(Break::Never),
        _ => return None,
    })
}

/// Within one item, where a further line continues the first.
fn in_item(parent: &Parent, right: Piece) -> Gap {
    let is_padded = parent.kind == Kind::Enumeration;
    if right.is(&[")", "]", "}"]) {
        let line_break = if parent.has_open_line && !parent.left.is_opener() { Break::Line } else { Break::Never };
        parent.beside(line_break).spaced(is_padded).closing()
    } else if parent.left.is_opener() {
        parent.inside(Break::Kept).spaced(is_padded)
    } else if touch(parent, right) {
        // In an annotation, lines tell whether a name is a value.
        let is_decisive = parent.kind == Kind::Annotation && right.is(&[","]);
        parent.inside(if is_decisive { Break::Kept } else { Break::Never }).spaced(false)
    } else {
        parent.inside(if may_break(parent, right) { Break::Kept } else { Break::Never })
    }
}

fn touch(parent: &Parent, right: Piece) -> bool {
    let left = parent.left;
    match parent.kind {
        Kind::Name | Kind::AnnotationKey | Kind::AnnotationValue | Kind::Argument | Kind::JumpLabel => true,
        // Two signs would become `--`.
        Kind::Prefix => left.kind == Kind::Punctuation && (left.edge, right.edge) != ("-", "-"),
        Kind::For if right.is(&["("]) => false,
        Kind::Assignment if left.is(&["min", "max"]) => true,
        _ => {
            right.is(&[",", ";", ".", "(", "++", "--"])
                || left.is(&[".", "@", "#"])
                || matches!(right.kind, Kind::Index | Kind::Member | Kind::AnnotationKey)
                || left.kind == Kind::Qualifier
        }
    }
}

/// Whether the author may start a line here.
fn may_break(parent: &Parent, right: Piece) -> bool {
    let left = parent.left;
    match parent.kind {
        Kind::Chart | Kind::State | Kind::Region => {
            matches!(right.kind, Kind::Label | Kind::Clause | Kind::Bases | Kind::Repeat) || right.is(&["is", "calls"])
        }
        Kind::Transition if right.is(&["go", "abort", "join", "fail"]) => !left.is_token && left.edge != "}",
        Kind::Transition | Kind::Action => right.kind == Kind::Label || (right.kind == Kind::Effects && !left.is_token),
        Kind::Enumeration | Kind::Record | Kind::Function | Kind::Bases => left.is(&[","]),
        Kind::DeclarationHead | Kind::Type | Kind::Parameter | Kind::Combiner | Kind::Label | Kind::Index => false,
        Kind::Import | Kind::Clause | Kind::Repeat | Kind::Goto | Kind::Change | Kind::Trigger => false,
        _ => true,
    }
}
