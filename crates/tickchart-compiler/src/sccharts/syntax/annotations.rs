//! Annotations and pragmas. Any name and any values are accepted; later passes look for the ones they know.

use super::ast::{Annotation, Name};
use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use crate::Diagnostic;

impl Parser<'_, '_> {
    pub fn annotations(&mut self) -> Parsed<Vec<Annotation>> {
        let mut annotations = Vec::new();
        while self.at("@") {
            annotations.push(self.annotation()?);
        }
        self.chart_annotations.extend(annotations.iter().cloned());
        Some(annotations)
    }

    /// At `@` or `#`.
    pub fn annotation(&mut self) -> Parsed<Annotation> {
        let mark = self.advance().span;
        let name = self.annotation_word("the annotation's name")?;
        let name = Name { span: mark.to(name.span), ..name };
        if self.eat("[") {
            self.annotation_word("a key")?;
            self.expect("]")?;
        }
        let is_json = self.at("{") && (self.peek(1).kind == Kind::String || self.peek(1).text == "}");
        if is_json {
            self.skip_braces()?;
        }
        let values = if !is_json && self.at_annotation_value() { self.list(Self::annotation_value)? } else { vec![] };
        let annotation = Annotation { name, values };
        if annotation.is("Was")
            && (annotation.values.is_empty() || annotation.values.iter().any(|it| it.text.is_empty()))
        {
            let diagnostic = Diagnostic::error("was", "`@Was` needs the name that this had", annotation.name.span);
            self.complain(diagnostic.help("write `@Was \"OldName\"`, or several names with commas between them"));
        }
        Some(annotation)
    }

    /// For what no save knows by name.
    pub fn refuse_former_names(&mut self, annotations: &[Annotation]) {
        if let Some(was) = annotations.iter().find(|annotation| annotation.is("Was")) {
            let diagnostic = Diagnostic::error("was", "saves do not know this by a name", was.name.span);
            let help = "put `@Was` in front of a chart, state, region, variable, signal, parameter or enum value";
            self.complain(diagnostic.help(help));
        }
    }

    fn annotation_word(&mut self, what: &str) -> Parsed<Name> {
        self.eat("^");
        if !matches!(self.token().kind, Kind::Name | Kind::Keyword) {
            return self.fail(self.expected(what));
        }
        let first = self.word();
        Some(self.extended_name(first))
    }

    fn at_annotation_value(&self) -> bool {
        let (token, next) = (self.token(), self.peek(1));
        match token.kind {
            Kind::String | Kind::Int | Kind::Float => true,
            // A name may instead start what is annotated: a variable, an effect or a declaration.
            Kind::Name => {
                let is_type = matches!(token.text, "vec2" | "vec3" | "entity") && !next.starts_line;
                let is_target = next.text.ends_with('=') || matches!(next.text, "[" | "(" | "++" | "--");
                !token.starts_line && !is_type && !is_target
            }
            _ => self.at_any(&["true", "false", "-"]) || (self.at("min") && next.starts_line),
        }
    }

    fn annotation_value(&mut self) -> Parsed<Name> {
        let start = self.token().span;
        let sign = if self.eat("-") { "-" } else { "" };
        match self.token().kind {
            Kind::Int | Kind::Float => {
                Some(Name { text: format!("{sign}{}", self.advance().text), span: self.since(start) })
            }
            Kind::String => self.string(),
            _ => self.annotation_word("a value"),
        }
    }

    fn skip_braces(&mut self) -> Parsed<()> {
        let open = self.advance().span;
        let mut depth = 0usize;
        while !self.at_end() && (depth > 0 || !self.at("}")) {
            match self.advance().text {
                "{" => depth += 1,
                "}" => depth -= 1,
                _ => {}
            }
        }
        self.close_brace(open)
    }
}
