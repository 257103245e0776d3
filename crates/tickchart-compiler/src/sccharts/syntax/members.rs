//! The grammar of declarations: variables, signals, enums, records, externs and methods.

use std::sync::Arc;

use tickchart_program::BinaryOp;

use super::ast::*;
use super::lexer::{Kind, doc_text};
use super::parser::{Parsed, Parser};
use crate::Diagnostic;

const MODIFIER_WORDS: &[&str] = &["const", "input", "output", "global", "static", "signal"];
const TYPE_WORDS: &[&str] = &["bool", "int", "float", "string", "clock", "pure", "host", "ref"];
const MEMBER_WORDS: &[&str] =
    &["public", "protected", "private", "enum", "struct", "class", "extern", "method", "schedule", "policy"];

impl Parser<'_, '_> {
    /// At the name of a type that is no reserved word. Such a name is followed by another on the same line.
    fn at_named_type(&self) -> bool {
        let next = self.peek(1);
        self.token().kind == Kind::Name && !next.starts_line && (next.kind == Kind::Name || next.text == "^")
    }

    pub fn at_declaration(&self) -> bool {
        let delayed_signal = self.at("delayed") && MODIFIER_WORDS.contains(&self.peek(1).text);
        self.at_any(MODIFIER_WORDS) || self.at_any(TYPE_WORDS) || delayed_signal || self.at_named_type()
    }

    pub fn at_member(&self) -> bool {
        self.at_declaration() || self.at_any(MEMBER_WORDS) || self.at_pair("override", "method")
    }

    pub fn member(&mut self, annotations: Vec<Annotation>, doc: &str, in_class: bool) -> Parsed<Member> {
        let doc = if doc.is_empty() { self.token().doc_before } else { doc };
        let (is_private, is_protected) = (self.eat("private"), self.eat("protected"));
        self.eat("public");
        if self.at("host") && matches!(self.peek(1).text, "enum" | "struct" | "class") {
            return self.refuse("`host` enums, structs and classes", "declare it in the chart: remove `host`");
        }
        self.refuse_schedule()?;
        let is_override = self.eat("override");
        let kind = match self.token().text {
            "policy" => return self.refuse("`policy` blocks", "call the methods from one region, in order"),
            "enum" => self.enumeration()?,
            "struct" | "class" => self.nested(Self::record)?,
            "extern" => self.external()?,
            _ if self.eat("method") || (in_class && self.at_signature()) => {
                let signature = self.signature()?;
                let body = if self.at("{") { self.block()? } else { Block::default() };
                MemberKind::Method { signature, is_override, body }
            }
            _ => MemberKind::Variables(self.declaration()?),
        };
        match &kind {
            MemberKind::Variables(Declaration { variables, .. }) | MemberKind::Record { instances: variables, .. } => {
                if let ([_, _, ..], Some(was)) = (&variables[..], annotations.iter().find(|it| it.is("Was"))) {
                    let diagnostic = Diagnostic::error("was", "this `@Was` stands before several names", was.name.span);
                    self.complain(
                        diagnostic.help("put it before the one that it is for: `int hits, @Was \"wolves\" kills`"),
                    );
                }
            }
            // Saves know only an enum's values, so its own name can change freely.
            MemberKind::Enumeration { .. } => {}
            _ => self.refuse_former_names(&annotations),
        }
        let doc = doc_text(if doc.is_empty() { self.token().doc_of_previous } else { doc });
        Some(Member { annotations, doc, is_private, is_protected, kind })
    }

    fn enumeration(&mut self) -> Parsed<MemberKind> {
        self.advance();
        let name = self.name("the enum's name")?;
        self.references.push(name.text.clone());
        self.string();
        self.expect("{")?;
        let written =
            self.list(|parser| Some((former_names(&parser.annotations()?), parser.name("the name of a value")?)))?;
        self.expect("}")?;
        let (formers, values): (Vec<_>, Vec<_>) = written.into_iter().unzip();
        let former_names =
            (0..).zip(formers).flat_map(|(value, names)| names.into_iter().map(move |name| (value, name)));
        Some(MemberKind::Enumeration { name, values, former_names: former_names.collect() })
    }

    fn record(&mut self) -> Parsed<MemberKind> {
        self.advance();
        if self.string().is_none() && self.at_name() {
            let name = self.name("the type's name")?;
            self.extended_name(name);
        }
        let open = self.expect("{")?;
        let mut members = Vec::new();
        while !self.at_end() && !self.at("}") {
            members.extend(self.recovering(
                |parser| parser.token().starts_line,
                |parser| {
                    let doc = parser.token().doc_before;
                    let annotations = parser.annotations()?;
                    parser.member(annotations, doc, true)
                },
            ));
        }
        self.close_brace(open)?;
        // In a class, a name and `(` start the next method.
        let has_instances = self.at_name() && !self.at_named_type() && self.peek(1).text != "(";
        let instances = if has_instances { self.list(|parser| parser.variable(false))? } else { Vec::new() };
        Some(MemberKind::Record { members, instances })
    }

    fn external(&mut self) -> Parsed<MemberKind> {
        self.advance();
        if !self.at("@") && self.token().kind != Kind::String {
            return Some(MemberKind::Signature(self.signature()?));
        }
        let spellings = self.list(|parser| {
            let mut is_c = false;
            while parser.eat("@") {
                is_c |= parser.advance().text == "C";
            }
            Some((is_c, parser.expect_string("the function's name in the host, in quotes")?.text))
        })?;
        let host_name = spellings.iter().find(|(is_c, _)| *is_c).unwrap_or(&spellings[0]).1.clone();
        let names = self.list(|parser| parser.variable(false).map(|variable| variable.name))?;
        Some(MemberKind::Extern { host_name, names })
    }

    fn at_signature(&self) -> bool {
        let typed = self.at_any(TYPE_WORDS) || self.at_named_type();
        self.at("void") || self.peek(1 + usize::from(typed)).text == "("
    }

    fn signature(&mut self) -> Parsed<Signature> {
        let result = if self.eat("void") { None } else { self.optional_type()? };
        let name = self.name("the function's name")?;
        let parameters = self.parameters()?;
        self.refuse_schedule()?;
        Some(Signature { result, name, parameters })
    }

    /// In `(int a, b)` both are ints.
    fn parameters(&mut self) -> Parsed<Vec<Parameter>> {
        let mut last: Option<Arc<Type>> = None;
        self.parenthesised(|parser| {
            let former_names = former_names(&parser.annotations()?);
            parser.eat("const");
            last = parser.optional_type()?.map(Arc::new).or(last.take());
            let Some(ty) = last.clone() else {
                return parser.fail(parser.expected("a type").help("a parameter is written `int damage`"));
            };
            let name = parser.name("the parameter's name")?;
            let is_array = !parser.indices()?.is_empty();
            Some(Parameter { former_names, ty, name, is_array, combiner: parser.combiner()? })
        })
    }

    fn optional_type(&mut self) -> Parsed<Option<Type>> {
        if self.eat("ref") || self.at_named_type() {
            let first = self.name("the name of a chart or an enum")?;
            self.references.push(first.text.clone());
            let ty =
                if self.eat(".") { Type::Named(Some(first), self.name("an enum")?) } else { Type::Named(None, first) };
            self.refuse_generics()?;
            return Some(Some(ty));
        }
        if self.eat("host") {
            return Some(Some(Type::Host(self.expect_string("a C type in quotes")?)));
        }
        let ty = match self.token().text {
            "bool" => Type::Bool,
            "int" => Type::Int,
            "float" => Type::Float,
            "string" => Type::String,
            "clock" => Type::Clock,
            _ => return Some(None),
        };
        self.advance();
        Some(Some(ty))
    }

    pub fn declaration(&mut self) -> Parsed<Declaration> {
        let start = self.token().span;
        let mut modifiers = Modifiers::default();
        loop {
            *match self.token().text {
                "const" => &mut modifiers.constant,
                "input" => &mut modifiers.input,
                "output" => &mut modifiers.output,
                "global" => &mut modifiers.global,
                "static" => &mut modifiers.is_static,
                "signal" | "pure" => &mut modifiers.signal,
                "delayed" => &mut modifiers.delayed,
                _ => break,
            } = true;
            self.advance();
        }
        let ty = self.optional_type()?;
        if ty.is_none() && !modifiers.signal {
            let hint = "the types are `bool`, `int`, `float`, `string`, `clock`, `vec2`, `vec3`, `entity` and `signal`";
            return self.fail(self.expected_word(
                "a type",
                &["bool", "int", "float", "string", "clock", "signal"],
                hint,
            ));
        }
        let span = self.since(start);
        if modifiers.delayed && !modifiers.signal {
            let diagnostic = Diagnostic::error("delayed-signal", "only a signal can be delayed", span);
            self.complain(diagnostic.help("for a variable's value in the previous tick, read `pre(x)`"));
        }
        let variables = self.list(|parser| parser.variable(modifiers.signal))?;
        Some(Declaration { span, modifiers, ty, variables })
    }

    fn variable(&mut self, is_signal: bool) -> Parsed<Variable> {
        let annotations = self.annotations()?;
        let name = self.name("a name")?;
        let dimensions = self.indices()?;
        self.refuse_generics()?;
        let parameters = if is_signal && self.at("(") { self.parameters()? } else { Vec::new() };
        let bindings = self.bindings()?;
        let initial = if self.eat("=") { Some(self.expression()?) } else { None };
        let combiner = self.combiner()?;
        self.label()?;
        Some(Variable { name, annotations, dimensions, initial, combiner, parameters, bindings })
    }

    fn combiner(&mut self) -> Parsed<Option<Combiner>> {
        let start = self.token().span;
        if !self.eat("combine") || self.eat("none") {
            return Some(None);
        }
        let op = match self.token().text {
            "+" => BinaryOp::Add,
            "*" => BinaryOp::Multiply,
            "max" => BinaryOp::Max,
            "min" => BinaryOp::Min,
            "|" | "||" => BinaryOp::Or,
            "&" | "&&" => BinaryOp::And,
            "host" => return self.refuse("`host` combine functions", "use `+`, `*`, `min`, `max`, `|` or `&`"),
            _ => return self.fail(self.expected("`+`, `*`, `min`, `max`, `|` or `&`")),
        };
        self.advance();
        Some(Some(Combiner { op, span: self.since(start) }))
    }
}
