//! Measures and wraps text. No font is at hand, so widths come from the metrics of the fonts that the SVG asks for.

use std::cmp::Reverse;

use unicode_width::UnicodeWidthChar;

use crate::geometry::{Point, Rect, Size};

/// A text is cut short after this many lines.
pub const MOST_LINES: usize = 8;
/// Beyond this many characters no line could show more, unless they have no width.
const MOST_CHARACTERS: usize = 1000;
const CONTINUATION_INDENT: f64 = 13.0;
const STACK_GAP: f64 = 28.0;
/// A line may be this much too long if that saves breaking it.
const TOLERANCE: f64 = 1.15;

/// The widths of the printable ASCII characters in bold Helvetica and Arial, in thousandths of the font's size.
const BOLD_WIDTHS: [u16; 95] = [
    278, 333, 474, 556, 556, 889, 722, 238, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556, 556, 556, 556, 556,
    556, 556, 556, 333, 333, 584, 584, 584, 611, 975, 722, 722, 722, 722, 667, 611, 778, 722, 278, 556, 722, 611, 833,
    722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 333, 278, 333, 584, 556, 333, 556, 611, 556, 611,
    556, 333, 611, 611, 278, 278, 556, 278, 889, 611, 611, 611, 611, 389, 556, 333, 611, 556, 778, 556, 556, 500, 389,
    280, 389, 584,
];

/// One line of text.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    /// The room that it takes.
    pub bounds: Rect,
    /// What it is, and so how it looks.
    pub style: TextStyle,
    /// Its characters. None is a control character.
    pub content: String,
    /// How many bytes at its start are keywords, or a priority.
    pub lead: usize,
}

/// What a line of text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextStyle {
    /// The chart's name.
    Title,
    /// A state's name.
    Name,
    /// A connector's name.
    Connector,
    /// A region's name.
    Region,
    /// A declaration, an action or a value in dataflow.
    Code,
    /// A reference's bindings, a port's name or a count of what is left out.
    Remark,
    /// A transition's condition.
    Trigger,
    /// A transition's effects.
    Effect,
    /// An operator.
    Symbol,
}

impl TextStyle {
    pub(crate) fn font_size(self) -> f64 {
        match self {
            Self::Title => 16.0,
            Self::Name | Self::Symbol => 13.0,
            _ => 11.0,
        }
    }

    pub(crate) fn line_height(self) -> f64 {
        self.font_size() + 4.0
    }

    fn advance(self, character: char) -> f64 {
        let cells = character.width().unwrap_or(1) as f64;
        let is_bold = matches!(self, Self::Title | Self::Name | Self::Connector | Self::Region);
        let share = match BOLD_WIDTHS.get((character as usize).wrapping_sub(32)) {
            _ if cells > 1.0 => 1.05,
            Some(width) if is_bold => f64::from(*width) / 1000.0,
            None if is_bold => 0.66 * cells,
            _ => 0.602 * cells,
        };
        share * self.font_size()
    }

    fn width(self, text: &str) -> f64 {
        text.chars().map(|character| self.advance(character)).sum()
    }
}

/// `text` on one line, without characters that XML forbids or that would reorder their neighbours.
pub(crate) fn printable(text: &str) -> String {
    let is_unfit = |character: char| {
        character.is_control()
            || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    let spaced = text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let mut kept = spaced.map(|character| if is_unfit(character) { '\u{fffd}' } else { character });
    let start: String = kept.by_ref().take(MOST_CHARACTERS).collect();
    if kept.next().is_some() { start + "…" } else { start }
}

/// The places between statements: after a `;`, and after a brace of a block. None is in quotes or brackets.
fn statement_ends(text: &str) -> impl Iterator<Item = usize> {
    let (mut quote, mut is_escaped, mut depth) = (None, false, 0_u32);
    text.char_indices().filter_map(move |(at, character)| {
        let was_escaped = std::mem::replace(&mut is_escaped, false);
        match (character, quote) {
            _ if was_escaped => {}
            ('\\', Some(_)) => is_escaped = true,
            (_, Some(open)) => quote = quote.filter(|_| character != open),
            ('"' | '\'', _) => quote = Some(character),
            ('(' | '[', _) => depth += 1,
            (')' | ']', _) => depth = depth.saturating_sub(1),
            (';', _) if depth == 0 => return Some(at + 1),
            ('{' | '}', _) if depth == 0 && text[at + 1..].starts_with(' ') && !text[..at].ends_with("= ") => {
                return Some(at + 1);
            }
            _ => {}
        }
        None
    })
}

/// Where to end the first line of `text` so that no statement is broken, if there is such a place.
fn statement_break(text: &str, style: TextStyle, room: f64) -> Option<usize> {
    let fits = |part: &str| style.width(part) <= room * TOLERANCE;
    statement_ends(text).take_while(|end| fits(&text[..*end])).last().or_else(|| {
        // The first statement may fit below the words that lead to it.
        let (start, end) = (text.find(" do ").or(text.find(" / "))?, statement_ends(text).next().unwrap_or(text.len()));
        (style == TextStyle::Code && fits(&text[..start]) && fits(text.get(start + 1..end)?)).then_some(start)
    })
}

/// Where to end the first line of `text`. It prefers a break between statements, then the outermost in an expression.
fn line_end(text: &str, style: TextStyle, room: f64) -> usize {
    let mut width = 0.0;
    let overflow = text.char_indices().find(|(_, character)| {
        width += style.advance(*character);
        width > room
    });
    let Some((limit, _)) = overflow.filter(|_| style.width(text) > room * TOLERANCE) else { return text.len() };
    if let Some(end) = statement_break(text, style, room) {
        return end;
    }
    let spaces = text.match_indices(' ').map(|(at, _)| at).take_while(|at| *at <= limit);
    let merit = |at: &usize| {
        let (before, after) = (&text[..*at], &text[at + 1..]);
        let starts = |words: &[&str]| words.iter().any(|word| after.starts_with(word));
        let seam = match () {
            () if starts(&["do "]) => 3,
            () if starts(&["&& ", "|| ", "and ", "or ", "["]) => 2,
            () if before.ends_with([',', '=']) => 1,
            () => 0,
        };
        let depth = before.matches(['(', '[']).count().saturating_sub(before.matches([')', ']']).count());
        (at * 6 > limit, Reverse(depth), seam, *at)
    };
    // A word may run over by half before it is cut.
    let word_end = text[limit..].find(' ').map_or(text.len(), |at| limit + at);
    let whole_word = (style.width(&text[..word_end]) <= room * 1.5).then_some(word_end);
    match spaces.max_by_key(merit) {
        Some(at) if at * 6 > limit => at,
        early => whole_word.or(early).unwrap_or(limit),
    }
}

/// Lines of text, one below the other, counted from their own top left corner.
#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    pub lines: Vec<Text>,
    pub size: Size,
}

impl Block {
    /// `columns` is the length of a line, in characters of code.
    pub fn new(text: &str, style: TextStyle, columns: u32) -> Self {
        let mut block = Self::default();
        block.push(text, style, columns, 0);
        block
    }

    pub fn beside(blocks: impl Iterator<Item = Self>) -> Self {
        blocks.fold(Self::default(), |mut all, next| {
            let x = if all.is_empty() { 0.0 } else { all.size.width + STACK_GAP };
            all.lines.extend(next.at(Point::new(x, 0.0)));
            Self { size: Size::new(x + next.size.width, all.size.height.max(next.size.height)), ..all }
        })
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Adds a paragraph, whose first `lead_words` words stand out.
    pub fn push(&mut self, text: &str, style: TextStyle, columns: u32, lead_words: usize) {
        self.push_indented(text, style, columns, lead_words, 0);
    }

    /// Like [`push`](Self::push), `depth` levels to the right.
    pub fn push_indented(&mut self, text: &str, style: TextStyle, columns: u32, lead_words: usize, depth: u32) {
        let (text, room) = (printable(text), f64::from(columns) * TextStyle::Code.advance(' ') + 0.01);
        let mut rest = text.as_str();
        for number in 0..MOST_LINES {
            if rest.is_empty() {
                break;
            }
            let (line, after) = rest.split_at(line_end(rest, style, room));
            rest = after.trim_start();
            let is_cut = number + 1 == MOST_LINES && !rest.is_empty();
            let content = if is_cut { format!("{line}…") } else { line.to_owned() };
            let is_hanging = number > 0 && matches!(style, TextStyle::Code | TextStyle::Effect | TextStyle::Trigger);
            let corner = Point::new(CONTINUATION_INDENT * f64::from(depth + u32::from(is_hanging)), self.size.height);
            let lead = line.split_inclusive(' ').take(if number == 0 { lead_words } else { 0 }).map(str::len).sum();
            let bounds = Size::new(style.width(&content), style.line_height()).at(corner);
            self.size = Size::new(self.size.width.max(bounds.right().ceil()), bounds.bottom());
            self.lines.push(Text { bounds, style, content, lead });
        }
    }

    pub fn at(&self, corner: Point) -> impl Iterator<Item = Text> {
        self.lines.iter().map(move |line| Text { bounds: line.bounds.moved(corner), ..line.clone() })
    }

    /// Each line centred on `top`'s x.
    pub fn centred_below(&self, top: Point) -> impl Iterator<Item = Text> {
        self.at(top)
            .map(move |line| Text { bounds: Rect { x: top.x - line.bounds.width / 2.0, ..line.bounds }, ..line })
    }

    pub fn centred_in(&self, bounds: Rect) -> impl Iterator<Item = Text> {
        self.centred_below(bounds.centre() - Point::new(0.0, self.size.height / 2.0))
    }
}
