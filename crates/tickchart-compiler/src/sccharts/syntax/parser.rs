//! The parser's cursor, its errors and its way of going on after one. The grammar is in the files beside this.

use rustc_hash::FxHashSet;
use tickchart_program::FileId;

use super::ast::{Annotation, File, Name};
use super::lexer::{Kind, Lexer, Token, unescape};
use crate::report::Report;
use crate::suggest::closest;
use crate::{Diagnostic, Span, limits};

/// `None` means that an error has been reported.
pub type Parsed<T> = Option<T>;

const LOOKAHEAD: usize = 5;

pub struct Parser<'t, 'r> {
    lexer: Lexer<'t>,
    pub text: &'t str,
    window: [Token<'t>; LOOKAHEAD],
    pub previous: Token<'t>,
    pub report: &'r mut Report,
    pub file: File,
    /// What the chart being read has collected so far; see [`Chart`](super::ast::Chart).
    pub chart_annotations: Vec<Annotation>,
    /// Those read at the end of a region without braces, which belong to what follows it.
    pub loose_annotations: Vec<Annotation>,
    pub references: Vec<String>,
    pub wired: FxHashSet<String>,
    /// The operators so far, while in an expression.
    pub operators: Option<usize>,
    nesting: usize,
    open_braces: usize,
    last_error: Option<Span>,
    gave_up: bool,
}

pub fn parse(file: FileId, text: &str, report: &mut Report) -> File {
    let mut lexer = Lexer::new(file, text);
    let window = std::array::from_fn(|_| lexer.next(report));
    let mut parser = Parser {
        lexer,
        text,
        window,
        previous: Token { span: Span::new(file, 0..0), ..Token::default() },
        report,
        file: File::default(),
        chart_annotations: Vec::new(),
        loose_annotations: Vec::new(),
        references: Vec::new(),
        wired: FxHashSet::default(),
        operators: None,
        nesting: 0,
        open_braces: 0,
        last_error: None,
        gave_up: false,
    };
    parser.whole_file();
    parser.file.is_shapeless |= parser.gave_up || parser.lexer.lost_the_rest || parser.report.is_full();
    parser.file
}

impl<'t> Parser<'t, '_> {
    pub fn token(&self) -> Token<'t> {
        self.window[0]
    }

    pub fn peek(&self, ahead: usize) -> Token<'t> {
        self.window[ahead]
    }

    pub fn at_end(&self) -> bool {
        self.token().kind == Kind::End
    }

    pub fn at(&self, text: &str) -> bool {
        self.token().text == text
    }

    pub fn at_pair(&self, first: &str, second: &str) -> bool {
        self.at(first) && self.peek(1).text == second
    }

    pub fn at_any(&self, texts: &[&str]) -> bool {
        texts.contains(&self.token().text)
    }

    /// Whether nothing stands between the token `ahead` and the one before it.
    pub fn touches(&self, ahead: usize) -> bool {
        let before = if ahead == 0 { self.previous } else { self.peek(ahead - 1) };
        before.span.end == self.peek(ahead).span.start
    }

    pub fn advance(&mut self) -> Token<'t> {
        self.previous = self.token();
        match self.previous.text {
            "{" => self.open_braces += 1,
            "}" => self.open_braces = self.open_braces.saturating_sub(1),
            _ => {}
        }
        self.window.rotate_left(1);
        self.window[LOOKAHEAD - 1] =
            if self.gave_up { self.window[LOOKAHEAD - 2] } else { self.lexer.next(self.report) };
        self.previous
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.advance();
        }
        found
    }

    pub fn eat_pair(&mut self, first: &str, second: &str) -> bool {
        self.at_pair(first, second) && self.eat(first) && self.eat(second)
    }

    pub fn expect(&mut self, text: &str) -> Parsed<Span> {
        if self.eat(text) { Some(self.previous.span) } else { self.fail(self.expected(&format!("`{text}`"))) }
    }

    /// From `start` to the last token taken.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.previous.span)
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let token = self.token();
        let found = match token.kind {
            Kind::End => "the end of the file".to_owned(),
            Kind::String => "a string".to_owned(),
            Kind::Host => "backtick text".to_owned(),
            _ => format!("`{}`", token.text.chars().take(40).collect::<String>()),
        };
        let diagnostic = Diagnostic::error("syntax", format!("expected {what}, found {found}"), token.span);
        if token.starts_line && token.kind != Kind::End && self.previous.kind != Kind::End {
            return diagnostic.also(self.previous.span, "after this");
        }
        diagnostic
    }

    /// Like [`expected`](Self::expected), and proposes the one of `words` that the token looks like.
    pub fn expected_word(&self, what: &str, words: &[&str], otherwise: &str) -> Diagnostic {
        match closest(self.token().text, words.iter().copied()).filter(|_| self.token().kind == Kind::Name) {
            Some(word) => self.expected(what).help(format!("did you mean `{word}`?")),
            None => self.expected(what).help(otherwise),
        }
    }

    pub fn complain(&mut self, diagnostic: Diagnostic) {
        let follows_another = self.at_end() && (self.gave_up || self.lexer.lost_the_rest);
        if !follows_another && self.last_error != Some(diagnostic.span()) {
            self.last_error = Some(diagnostic.span());
            self.report.push(diagnostic);
        }
    }

    pub fn fail<T>(&mut self, diagnostic: Diagnostic) -> Parsed<T> {
        self.complain(diagnostic);
        None
    }

    /// Reports an error after which nothing else in the file is read.
    pub fn give_up<T>(&mut self, diagnostic: Diagnostic) -> Parsed<T> {
        self.complain(diagnostic);
        self.gave_up = true;
        self.window = [Token { span: self.token().span, ..Token::default() }; LOOKAHEAD];
        None
    }

    pub fn refuse<T>(&mut self, feature: &str, instead: &str) -> Parsed<T> {
        let message = format!("{feature} are not supported");
        self.fail(Diagnostic::error("unsupported", message, self.token().span).help(instead))
    }

    /// Runs a rule that may contain itself.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == limits::BRACKETS {
            let message = format!("more than {} brackets are open here", limits::BRACKETS);
            return self.give_up(Diagnostic::error("limit", message, self.token().span).help("flatten it"));
        }
        self.nesting += 1;
        let result = rule(self);
        self.nesting -= 1;
        result
    }

    /// Runs a rule. If it fails, skips to where `resumes` holds or the enclosing braces close.
    pub fn recovering<T>(
        &mut self,
        resumes: fn(&Self) -> bool,
        rule: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let (start, level) = (self.token().span, self.open_braces);
        let result = rule(self);
        if result.is_none() {
            if self.token().span == start {
                self.advance();
            }
            while !self.at_end() && (self.open_braces > level || !(self.at("}") || resumes(self))) {
                self.advance();
            }
            let dropped = &self.text[self.since(start).range()];
            let words = dropped.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            self.file.lost_names.extend(words.map(str::to_owned));
        }
        result
    }

    /// Takes the `}` that belongs to the `{` at `open`.
    pub fn close_brace(&mut self, open: Span) -> Parsed<()> {
        if self.eat("}") {
            return Some(());
        }
        let diagnostic = self.expected("`}`").also(open, "this `{` is still open");
        self.give_up(diagnostic.help("add the missing `}`; it may belong further up"))
    }

    pub fn at_name(&self) -> bool {
        self.token().kind == Kind::Name || self.at_escaped_name()
    }

    pub fn at_escaped_name(&self) -> bool {
        self.at("^") && self.touches(1) && matches!(self.peek(1).kind, Kind::Name | Kind::Keyword)
    }

    /// Takes the token as a name, whatever it is.
    pub fn word(&mut self) -> Name {
        let token = self.advance();
        Name { text: token.text.to_owned(), span: token.span }
    }

    pub fn name(&mut self, what: &str) -> Parsed<Name> {
        let token = self.token();
        if self.at_name() {
            self.eat("^");
            return Some(Name { span: token.span.to(self.token().span), ..self.word() });
        }
        if token.kind != Kind::Keyword || token.starts_line {
            return self.fail(self.expected(what));
        }
        self.complain(reserved_word(token, what));
        Some(self.word())
    }

    /// A name whose parts may be joined by `.` or `-` and may end in `#` and digits.
    pub fn extended_name(&mut self, first: Name) -> Name {
        let mut span = first.span;
        while self.at_any(&[".", "-", "#"])
            && self.touches(0)
            && self.touches(1)
            && matches!(self.peek(1).kind, Kind::Name | Kind::Keyword | Kind::Int)
        {
            self.advance();
            span = span.to(self.advance().span);
        }
        Name { text: first.text + &self.text[first.span.end as usize..span.end as usize], span }
    }

    pub fn string(&mut self) -> Option<Name> {
        let token = (self.token().kind == Kind::String).then(|| self.advance())?;
        Some(Name { text: unescape(token.text), span: token.span })
    }

    pub fn expect_string(&mut self, what: &str) -> Parsed<Name> {
        self.string().or_else(|| self.fail(self.expected(what)))
    }

    pub fn label(&mut self) -> Parsed<Option<String>> {
        if self.eat("label") { Some(Some(self.expect_string("the label's text in quotes")?.text)) } else { Some(None) }
    }

    /// One or more items with commas between them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Some(items)
    }

    /// Any number of items in parentheses.
    pub fn parenthesised<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let open = self.expect("(")?;
        let items = if self.at(")") { Vec::new() } else { self.list(item)? };
        if !self.eat(")") {
            return self.fail(self.expected("`,` or `)`").also(open, "in this list"));
        }
        Some(items)
    }

    pub fn refuse_schedule(&mut self) -> Parsed<()> {
        if self.at("schedule") {
            return self.refuse("`schedule` clauses", "put the accesses in one region, where they run in order");
        }
        Some(())
    }

    pub fn refuse_generics(&mut self) -> Parsed<()> {
        if self.at("<") {
            return self.refuse("generics", "write the chart for one type, and pass values to it as inputs");
        }
        Some(())
    }
}

pub fn reserved_word(token: Token, what: &str) -> Diagnostic {
    Diagnostic::error("reserved-word", format!("expected {what}, found the reserved word `{}`", token.text), token.span)
        .help(format!("choose another name, or write `^{}` wherever it is one", token.text))
}
