//! Sections, keys and values, without their comments.

use tickchart_program::FileId;

use crate::report::Report;
use crate::{Diagnostic, Sources, Span};

/// A stretch of the source.
#[derive(Clone, Copy, Debug)]
pub struct Text<'a> {
    pub text: &'a str,
    pub span: Span,
}

pub struct Section<'a> {
    pub name: Text<'a>,
    /// Keys and values. A value still has its quotes.
    pub entries: Vec<(Text<'a>, Text<'a>)>,
}

impl<'a> Text<'a> {
    /// `part` must be a slice of this text.
    fn part(self, part: &'a str) -> Self {
        let start = self.span.start as usize + (part.as_ptr().addr() - self.text.as_ptr().addr());
        Self { text: part, span: Span::new(self.span.file, start..start + part.len()) }
    }

    fn trimmed(self, part: &'a str) -> Self {
        self.part(part.trim_matches(is_blank))
    }

    /// What is inside the quotes, if it is all one quoted text.
    pub fn inside_quotes(self) -> Option<Self> {
        let closing = closing_quote(self.text.chars().next()?)?;
        let mut characters = self.text.chars();
        characters.next();
        let inside = characters.as_str().strip_suffix(closing)?;
        (!inside.contains(closing)).then(|| self.trimmed(inside))
    }

    pub fn unquoted(self) -> Self {
        self.inside_quotes().unwrap_or(self)
    }

    /// What follows `word`, in any letter case, and a blank.
    pub fn after_word(self, word: &str) -> Option<Self> {
        let (first, rest) = self.text.split_once(is_blank)?;
        first.eq_ignore_ascii_case(word).then(|| self.trimmed(rest))
    }

    /// The items between the commas that are outside quotes.
    pub fn items(self) -> Vec<Self> {
        let (mut items, mut rest) = (Vec::new(), self.text);
        while let Ok(Some(comma)) = find_outside_quotes(rest, |rest| rest.starts_with(',')) {
            items.push(self.trimmed(&rest[..comma]));
            rest = &rest[comma + 1..];
        }
        items.push(self.trimmed(rest));
        items.retain(|item| !item.text.is_empty());
        items
    }
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}')
}

/// Word processors make quotes curly.
fn closing_quote(opening: char) -> Option<char> {
    match opening {
        '"' | '\'' => Some(opening),
        '“' => Some('”'),
        '‘' => Some('’'),
        _ => None,
    }
}

/// The first place outside quotes where `is_wanted` holds. The error is the place of a quote that is not closed.
/// A quote opens only at the start of a word, so that `CAN'T` has none.
fn find_outside_quotes(text: &str, is_wanted: impl Fn(&str) -> bool) -> Result<Option<usize>, usize> {
    let (mut open, mut starts_word) = (None, true);
    for (at, character) in text.char_indices() {
        match open {
            Some((_, closing)) if character == closing => open = None,
            Some(_) => {}
            None if is_wanted(&text[at..]) => return Ok(Some(at)),
            None if starts_word => open = closing_quote(character).map(|closing| (at, closing)),
            None => {}
        }
        starts_word = is_blank(character) || matches!(character, '=' | ',');
    }
    open.map_or(Ok(None), |(at, _)| Err(at))
}

pub fn read<'a>(file: FileId, sources: &'a Sources, report: &mut Report) -> Vec<Section<'a>> {
    let text = sources.text(file);
    let (whole, mut sections) = (Text { text, span: Span::new(file, 0..text.len()) }, Vec::new());
    for line in text.lines() {
        if let Err(diagnostic) = read_line(whole.part(line), &mut sections) {
            report.push(diagnostic);
            if report.is_full() {
                break;
            }
        }
    }
    sections
}

fn read_line<'a>(line: Text<'a>, sections: &mut Vec<Section<'a>>) -> Result<(), Diagnostic> {
    let comment = find_outside_quotes(line.text, |rest| rest.starts_with(['#', ';']) || rest.starts_with("//"));
    let comment = comment.map_err(|quote| {
        Diagnostic::error("syntax", "this quote is not closed", line.part(&line.text[quote..]).span)
            .help("close it on the same line")
    })?;
    let line = line.trimmed(&line.text[..comment.unwrap_or(line.text.len())]);
    if let Some(rest) = line.text.strip_prefix('[') {
        let (name, after) = rest.split_once(']').map_or((rest, None), |(name, after)| (name, Some(after)));
        sections.push(Section { name: line.trimmed(name), entries: Vec::new() });
        return match after {
            Some("") => Ok(()),
            Some(after) => Err(Diagnostic::error("syntax", "a section's name stands alone", line.trimmed(after).span)
                .help("move this to the next line, or start a comment with `#`")),
            None => Err(Diagnostic::error("syntax", "this section's name has no `]`", line.span)
                .help("a section starts like `[STATE_0]`")),
        };
    }
    match (line.text.split_once('='), sections.last_mut()) {
        _ if line.text.is_empty() => Ok(()),
        (Some((key, value)), Some(section)) if !key.is_empty() => {
            section.entries.push((line.trimmed(key), line.trimmed(value)));
            Ok(())
        }
        (Some((key, _)), None) if !key.is_empty() => {
            Err(Diagnostic::error("misplaced", "this key is in no section", line.trimmed(key).span)
                .help("put `[STATE_0]` or `[MACHINE]` above it"))
        }
        _ => Err(Diagnostic::error("syntax", "this line is neither `KEY = VALUE` nor `[SECTION]`", line.span)
            .help("a comment starts with `#`, `;` or `//`")),
    }
}
