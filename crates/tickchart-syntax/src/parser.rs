//! The cursor that both grammars move over their tokens. It notes the nodes and the errors, and builds the tree.

use rowan::{GreenNodeBuilder, Language, TextRange, TextSize};

use crate::tokens::{Token, Tokens};
use crate::{Kind, SyntaxError, Tree, limits};

/// `None` means that an error has been reported.
pub type Parsed<T = ()> = Option<T>;

/// What the cursor has to know of a language. The value holds what the grammar remembers as it reads.
pub trait Grammar {
    /// The tokens around a block.
    const BLOCK: [&'static str; 2];
    /// A token that skipping after an error never passes, if the language has one.
    const BARRIER: Option<&'static str>;
    const IGNORES_CASE: bool;
    /// How deeply rules may be nested, and the error for more.
    const NESTING: usize;
    fn too_deep(range: TextRange) -> SyntaxError;
    /// The token as an error names it.
    fn describe(token: Token<'_>) -> String;
}

/// The position of a token, where a node may start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Mark(u32);

pub struct Parser<'t, G> {
    input: Tokens<'t>,
    end: Token<'t>,
    position: usize,
    /// Each with its first token and the one after its last. A node comes after those inside it.
    nodes: Vec<(Kind, Mark, Mark)>,
    nesting: usize,
    open_blocks: usize,
    gave_up: bool,
    pub grammar: G,
}

impl<'t, G: Grammar> Parser<'t, G> {
    pub fn new(input: Tokens<'t>, grammar: G) -> Self {
        let end = Token { kind: Kind::End, text: "", start: TextSize::of(input.text.trim_end()), starts_line: true };
        Self { input, end, position: 0, nodes: Vec::new(), nesting: 0, open_blocks: 0, gave_up: false, grammar }
    }

    pub fn peek(&self, ahead: usize) -> Token<'t> {
        *self.input.tokens.get(self.position + ahead).unwrap_or(&self.end)
    }

    pub fn token(&self) -> Token<'t> {
        self.peek(0)
    }

    pub fn previous(&self) -> Token<'t> {
        *self.input.tokens.get(self.position.wrapping_sub(1)).unwrap_or(&self.end)
    }

    pub fn at_end(&self) -> bool {
        self.position >= self.input.tokens.len()
    }

    pub fn at(&self, text: &str) -> bool {
        let own = self.token().text;
        if G::IGNORES_CASE { own.eq_ignore_ascii_case(text) } else { own == text }
    }

    pub fn at_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.at(text))
    }

    pub fn at_pair(&self, first: &str, second: &str) -> bool {
        self.at(first) && self.peek(1).text == second
    }

    /// Whether nothing stands between the token `ahead` and the one before it.
    pub fn touches(&self, ahead: usize) -> bool {
        let before = if ahead == 0 { self.previous() } else { self.peek(ahead - 1) };
        before.range().end() == self.peek(ahead).start
    }

    pub fn advance(&mut self) -> Token<'t> {
        if self.at(G::BLOCK[0]) {
            self.open_blocks += 1;
        } else if self.at(G::BLOCK[1]) {
            self.open_blocks = self.open_blocks.saturating_sub(1);
        }
        let token = self.token();
        self.position += usize::from(!self.at_end());
        token
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_there = self.at(text);
        if is_there {
            self.advance();
        }
        is_there
    }

    pub fn eat_pair(&mut self, first: &str, second: &str) -> bool {
        self.at_pair(first, second) && self.eat(first) && self.eat(second)
    }

    pub fn expect(&mut self, text: &str) -> Parsed<TextRange> {
        if self.at(text) { Some(self.advance().range()) } else { self.fail(self.expected(&format!("`{text}`"))) }
    }

    pub fn mark(&self) -> Mark {
        Mark(self.position as u32)
    }

    /// Makes a node of the tokens since `start`, if there are any.
    pub fn finish(&mut self, start: Mark, kind: Kind) {
        if start != self.mark() {
            self.nodes.push((kind, start, self.mark()));
        }
    }

    /// Runs a rule, and makes a node of the tokens since `start` even if it fails.
    pub fn node_from<T>(&mut self, start: Mark, kind: Kind, rule: impl FnOnce(&mut Self) -> T) -> T {
        let result = rule(self);
        self.finish(start, kind);
        result
    }

    pub fn node<T>(&mut self, kind: Kind, rule: impl FnOnce(&mut Self) -> T) -> T {
        self.node_from(self.mark(), kind, rule)
    }

    /// Makes a node of the next token alone.
    pub fn leaf(&mut self, kind: Kind) -> Token<'t> {
        self.node(kind, Self::advance)
    }

    /// Runs a rule only for its answer.
    pub fn look_ahead<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let before = (self.position, self.open_blocks, self.nodes.len(), self.input.errors.len());
        let result = rule(self);
        if !self.gave_up {
            (self.position, self.open_blocks) = (before.0, before.1);
            self.nodes.truncate(before.2);
            self.input.errors.truncate(before.3);
        }
        result
    }

    pub fn expected(&self, what: &str) -> SyntaxError {
        let token = self.token();
        let found = if self.at_end() { "the end of the file".to_owned() } else { G::describe(token) };
        let error = SyntaxError::new("syntax", format!("expected {what}, found {found}"), token.range());
        let follows_a_line = token.starts_line && !self.at_end() && self.position > 0;
        if follows_a_line { error.also(self.previous().range(), "after this") } else { error }
    }

    /// Notes an error, unless it only follows from an earlier one.
    pub fn complain(&mut self, error: SyntaxError) {
        let token = self.token();
        let is_explained = matches!(token.kind, Kind::Invalid | Kind::Missing) && error.range == token.range();
        let is_repeated = self.input.errors.last().is_some_and(|last| last.range == error.range);
        if !(self.gave_up || is_explained || is_repeated) {
            self.input.errors.push(error);
        }
        if self.input.errors.len() >= limits::ERRORS {
            self.stop();
        }
    }

    pub fn has_errors(&self) -> bool {
        !self.input.errors.is_empty()
    }

    pub fn fail<T>(&mut self, error: SyntaxError) -> Parsed<T> {
        self.complain(error);
        None
    }

    /// Reports an error after which nothing else is read.
    pub fn give_up<T>(&mut self, error: SyntaxError) -> Parsed<T> {
        self.complain(error);
        self.stop();
        None
    }

    fn stop(&mut self) {
        self.gave_up = true;
        self.input.tokens.truncate(self.position);
    }

    /// Runs a rule that may contain itself.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == G::NESTING {
            return self.give_up(G::too_deep(self.token().range()));
        }
        self.nesting += 1;
        let result = rule(self);
        self.nesting -= 1;
        result
    }

    /// Runs a rule. If it fails, skips to where `resumes` holds or the enclosing block ends, and puts all of that in
    /// an error node.
    pub fn recovering(&mut self, resumes: fn(&Self) -> bool, rule: impl FnOnce(&mut Self) -> Parsed) {
        let (start, level) = (self.mark(), self.open_blocks);
        if rule(self).is_some() {
            return;
        }
        if self.mark() == start {
            self.advance();
        }
        while !self.at_end()
            && !G::BARRIER.is_some_and(|barrier| self.at(barrier))
            && (self.open_blocks > level || !(self.at(G::BLOCK[1]) || resumes(self)))
        {
            self.advance();
        }
        self.finish(start, Kind::Error);
    }

    /// One or more items with commas between them.
    pub fn list(&mut self, mut item: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        item(self)?;
        while self.eat(",") {
            item(self)?;
        }
        Some(())
    }

    pub fn into_tree(self) -> Tree {
        let (Tokens { text, tokens, trivia, errors, .. }, raw) = (self.input, Kind::kind_to_raw);
        let (mut trivia, mut nodes) = (trivia.into_iter(), self.nodes.into_iter().peekable());
        let (mut builder, mut starts, mut done) = (GreenNodeBuilder::new(), Vec::new(), TextSize::new(0));
        builder.start_node(raw(Kind::File));
        for token in tokens {
            // Trivia goes in as late as it can, so that it lies outside the nodes on either side.
            while token.kind != Kind::Missing
                && done < token.start
                && let Some((kind, range)) = trivia.next()
            {
                builder.token(raw(kind), &text[range]);
                done = range.end();
            }
            starts.push(builder.checkpoint());
            if token.kind != Kind::Missing {
                builder.token(raw(token.kind), token.text);
                done = token.range().end();
            }
            while let Some((kind, start, _)) = nodes.next_if(|(_, _, end)| end.0 as usize == starts.len()) {
                builder.start_node_at(starts[start.0 as usize], raw(kind));
                builder.finish_node();
            }
        }
        for (kind, range) in trivia {
            if range.start() != done {
                break;
            }
            builder.token(raw(kind), &text[range]);
            done = range.end();
        }
        if done < TextSize::of(text) {
            builder.token(raw(Kind::Invalid), &text[usize::from(done)..]);
        }
        builder.finish_node();
        Tree { green: builder.finish(), errors, is_cut_short: self.gave_up }
    }
}
