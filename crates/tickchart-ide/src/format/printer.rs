//! Puts white space between tokens and comments, and notes where it differs from the author's.

use std::ops::Range;

use tickchart_syntax::{TextRange, TextSize};

use super::gap::{Break, Gap};
use super::{FILE_BYTES, FormatError};
use crate::Edit;

const INDENT: &str = "  ";
const BLANKS: [char; 2] = [' ', '\t'];

#[derive(Default)]
pub struct Printer<'t> {
    text: &'t str,
    edits: Vec<Edit>,
    /// The end of what was last kept of the text.
    done: usize,
    /// The white space that is to follow it.
    space: String,
    length: usize,
    /// The comments since the last token.
    comments: Vec<Range<usize>>,
    /// The level of the present line.
    pub level: usize,
    /// How many lines were started.
    pub line: usize,
}

impl<'t> Printer<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn comment(&mut self, range: TextRange) {
        self.comments.push(range.into());
    }

    /// `above` is the level of the item that has just ended. Comments that hang directly below it get that level.
    pub fn token(&mut self, range: TextRange, gap: Gap, above: Option<usize>) -> Result<(), FormatError> {
        let (range, comments) = (Range::from(range), std::mem::take(&mut self.comments));
        let breaks = self.breaks(&comments, range.start, gap);
        let hanging = hanging_comments(&breaks, gap);
        let own_level = gap.level + usize::from(gap.closes && !range.is_empty());
        for (index, comment) in comments.iter().enumerate() {
            let follows_bracket = index == 0 && self.text[..self.done].ends_with(['(', '[']);
            self.separate(breaks[index], above.filter(|_| index < hanging).unwrap_or(own_level), !follows_bracket);
            self.keep_comment(comment.clone(), breaks[index] > 0)?;
        }
        let is_spaced = match comments.is_empty() {
            true => gap.is_spaced,
            false => !matches!(&self.text[range.clone()], "," | ";" | ")" | "]"),
        };
        self.separate(breaks[comments.len()], gap.level, is_spaced);
        self.keep(range)
    }

    pub fn finish(mut self, above: Option<usize>) -> Result<Vec<Edit>, FormatError> {
        self.token(TextRange::empty(TextSize::of(self.text)), Gap::new(Break::Item, 0).closing(), above)?;
        Ok(self.edits)
    }

    /// How many line breaks go before each comment, and before the token at `end`.
    fn breaks(&self, comments: &[Range<usize>], end: usize, gap: Gap) -> Vec<usize> {
        let most = match gap.line_break {
            Break::Never if comments.is_empty() => 0,
            Break::Never | Break::Kept => 1,
            _ => 2,
        };
        let starts = [self.done].into_iter().chain(comments.iter().map(|comment| comment.end));
        let spaces = starts.zip(comments.iter().map(|comment| comment.start).chain([end]));
        let mut breaks: Vec<usize> =
            spaces.map(|(from, to)| self.text[from..to].matches('\n').take(most).count()).collect();
        if self.length == 0 {
            breaks[0] = 1;
        }
        let documents_the_token = |comment: &Range<usize>| !gap.closes && self.text[comment.clone()].starts_with("/**");
        let first = match breaks.iter().position(|count| *count > 0) {
            Some(first) => first,
            None if gap.line_break < Break::Line => return breaks,
            None => comments.iter().position(documents_the_token).unwrap_or(comments.len()),
        };
        breaks[first] = match gap.line_break {
            Break::Paragraph if !breaks.contains(&2) => 2,
            Break::Paragraph | Break::Item => breaks[first].max(1),
            _ => 1,
        };
        if gap.closes {
            breaks[comments.len()] = 1;
        }
        breaks
    }

    fn separate(&mut self, breaks: usize, level: usize, is_spaced: bool) {
        if breaks > 0 {
            (self.line, self.level) = (self.line + 1, level);
            self.space = "\n".repeat(if self.length == 0 { 0 } else { breaks }) + &INDENT.repeat(level);
        } else if is_spaced {
            self.space.push(' ');
        }
    }

    /// If a block comment starts a line, its further lines move along with the first.
    fn keep_comment(&mut self, range: Range<usize>, starts_line: bool) -> Result<(), FormatError> {
        let (before, comment) = (&self.text[self.done..range.start], &self.text[range.clone()]);
        let old_margin = before.rsplit('\n').next().map_or(0, |margin| margin.chars().count());
        let has_stars = comment.split('\n').skip(1).all(|line| line.trim_start_matches(BLANKS).starts_with('*'));
        let mut start = range.start;
        for (index, line) in comment.split('\n').enumerate() {
            let margin = line.len() - line.trim_start_matches(BLANKS).len();
            let words = line.trim_matches(BLANKS);
            if index > 0 {
                self.space.push('\n');
            }
            if index > 0 && !words.is_empty() {
                if starts_line {
                    self.space += &INDENT.repeat(self.level);
                    self.space += if has_stars { " " } else { &line[old_margin.min(margin)..margin] };
                } else {
                    self.space += &line[..margin];
                }
            }
            if !words.is_empty() {
                self.keep(start + margin..start + margin + words.len())?;
            }
            start += line.len() + 1;
        }
        Ok(())
    }

    /// Takes a stretch of the text as it is, behind the pending white space.
    fn keep(&mut self, range: Range<usize>) -> Result<(), FormatError> {
        let (old, new) = (&self.text[self.done..range.start], self.space.as_str());
        if old != new {
            let shared = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
            let [start, end] = [self.done + shared, range.start].map(|offset| TextSize::new(offset as u32));
            self.edits.push(Edit::replace(TextRange::new(start, end), &new[shared..]));
        }
        self.length += new.len() + range.len();
        self.done = range.end;
        self.space.clear();
        if self.length > FILE_BYTES { Err(FormatError::TooLarge) } else { Ok(()) }
    }
}

/// How many comments lie directly below an item, with a blank line or a closing bracket below them.
fn hanging_comments(breaks: &[usize], gap: Gap) -> usize {
    let otherwise = if gap.closes { breaks.len() } else { 0 };
    breaks.iter().position(|count| *count == 2).unwrap_or(otherwise)
}
