//! From names with indices and members to what they mean, and reading that.

use tickchart_program::{BinaryOp, Constant, Expr, FaultKind, Role, Stmt, ValueType};

use super::scope::{Meaning, Place};
use super::values::{Value, is_vector};
use super::variables::{COMPONENTS, Purpose};
use super::{Code, Elaborator};
use crate::flow::NodeId;
use crate::sccharts::syntax::ast::{self, Name, PlaceRoot, Step};
use crate::suggest::{closest, listing};
use crate::{Diagnostic, Span, fold};

/// What to do with a meaning. With a computed index into [`Meaning::Elements`], it is done for each of them.
pub type Use<'u, 'a> = &'u mut dyn FnMut(&mut Elaborator<'a>, Meaning<'a>, &mut Code) -> Option<Value>;

fn is_within(index: &Expr, length: u32) -> Expr {
    let above = fold::binary(BinaryOp::GreaterOrEqual, index.clone(), Expr::int(0));
    fold::binary(BinaryOp::And, above, fold::binary(BinaryOp::Less, index.clone(), Expr::int(length as i32)))
}

impl<'a> Elaborator<'a> {
    pub(super) fn with_meaning(
        &mut self,
        place: &'a ast::Place,
        code: &mut Code,
        use_it: Use<'_, 'a>,
    ) -> Option<Value> {
        let meaning = match &place.root {
            PlaceRoot::Scope => self.look_up(&place.name)?,
            PlaceRoot::Super => self.super_method(&place.name)?,
            PlaceRoot::Chart(chart) => {
                let scope = self.static_scope(chart)?;
                self.member(Meaning::Record(scope, [].into()), &place.name, chart.span)?
            }
        };
        self.follow(meaning, &place.steps, place.name.span, code, use_it)
    }

    /// The meaning of a place where no code can run to choose between elements.
    pub(super) fn meaning(&mut self, place: &'a ast::Place, code: &mut Code) -> Option<Meaning<'a>> {
        let mut meanings = Vec::new();
        self.with_meaning(place, code, &mut |_, meaning, _| {
            meanings.push(meaning);
            Some(Value::NOTHING)
        })?;
        if meanings.len() > 1 {
            let diagnostic = Diagnostic::error("not-constant", "this needs a constant index", place.span);
            return self.fail(diagnostic.help("copy the element to a variable, and use that"));
        }
        meanings.pop()
    }

    /// `span` covers the text that led to `meaning`.
    fn follow(
        &mut self,
        mut meaning: Meaning<'a>,
        steps: &'a [Step],
        mut span: Span,
        code: &mut Code,
        use_it: Use<'_, 'a>,
    ) -> Option<Value> {
        for (done, step) in steps.iter().enumerate() {
            meaning = match (step, meaning) {
                (_, Meaning::Broken) => return None,
                (Step::Member(name), meaning) => self.member(meaning, name, std::mem::replace(&mut span, name.span))?,
                (Step::Index(index), Meaning::Place(place)) if !self.shape_of(&place).is_empty() => {
                    let length = self.shape_of(&place)[0];
                    Meaning::Place(place.element(self.index(index, length, code)?))
                }
                (Step::Index(index), Meaning::Elements(elements)) => {
                    match self.index(index, elements.len() as u32, code)? {
                        Expr::Constant(Constant::Int(at)) if (at as usize) < elements.len() => {
                            elements[at as usize].clone()
                        }
                        index => return self.follow_each(&elements, index, &steps[done + 1..], span, code, use_it),
                    }
                }
                (Step::Index(index), _) => {
                    let message = format!("`{}` is no array, or has no more dimensions", self.quote(span));
                    return self
                        .fail(Diagnostic::error("type", message, index.span).help("an array is declared `int a[3]`"));
                }
            };
        }
        if matches!(meaning, Meaning::Broken) { None } else { use_it(self, meaning, code) }
    }

    fn follow_each(
        &mut self,
        elements: &[Meaning<'a>],
        index: Expr,
        steps: &'a [Step],
        span: Span,
        code: &mut Code,
        use_it: Use<'_, 'a>,
    ) -> Option<Value> {
        self.check_index(is_within(&index, elements.len() as u32), span, code);
        let (mut cases, mut result) = (Vec::new(), None);
        for (at, element) in (0..).zip(elements) {
            let mut case = Code::new();
            let value = self.nested(span, |this| this.follow(element.clone(), steps, span, &mut case, use_it))?;
            if !value.cells.is_empty() {
                let (ty, temporaries) = result.get_or_insert_with(|| (value.ty, self.temporaries(value.ty)));
                let value = self.convert(value, *ty, span)?;
                self.copy_to(temporaries, value, span, &mut case);
            }
            cases.push((at, self.flow.sequence(case)));
        }
        let value = result.map_or(Value::NOTHING, |(ty, temporaries)| {
            self.copy_to(&temporaries, Value::zero(ty), span, code);
            Value::of_registers(ty, &temporaries)
        });
        code.push(self.flow.switch(index, Some(span), cases));
        Some(value)
    }

    fn index(&mut self, index: &'a ast::Expr, length: u32, code: &mut Code) -> Option<Expr> {
        let value = self.value(index, Some(ValueType::Int), code)?;
        if value.ty == ValueType::Float {
            let diagnostic = Diagnostic::error("type", "an index is an int, not a float", index.span);
            return self.fail(diagnostic.help("store it in an int first, which drops its fraction"));
        }
        if let ast::ExprKind::Int(at) = index.kind
            && !(0..length.into()).contains(&at)
        {
            let diagnostic = Diagnostic::warning("index", format!("the index {at} is out of range"), index.span);
            self.report.push(diagnostic.help(format!("the indices go from 0 to {}; this one is a fault", length - 1)));
        }
        let value = self.convert(value, ValueType::Int, index.span)?;
        Some(self.simplify(value, index.span, code).into_cell())
    }

    /// `owner` is the text that means `meaning`.
    pub(super) fn member(&mut self, meaning: Meaning<'a>, name: &Name, owner: Span) -> Option<Meaning<'a>> {
        let text = name.text.as_str();
        let names: Vec<String> = match meaning {
            Meaning::Record(scope, _) => match self.own_symbol(scope, text) {
                Some(symbol) if symbol.is_public => return Some(symbol.meaning.clone()),
                Some(symbol) => {
                    let diagnostic = Diagnostic::error("private", format!("`{text}` is not public"), name.span)
                        .also(symbol.span, "declared here");
                    return self.fail(diagnostic.help("reach it through a method, or make it public"));
                }
                None => self.own_names(scope).map(str::to_owned).collect(),
            },
            Meaning::Enumeration(id) => match self.enumeration(id).values.iter().position(|value| value == text) {
                Some(at) => return Some(Meaning::Constant(Value::new(ValueType::Enum(id), Expr::int(at as i32)))),
                None => self.enumeration(id).values.clone(),
            },
            Meaning::Constant(value) if is_vector(value.ty) => match component(value.ty, text) {
                Ok(at) => return Some(Meaning::Constant(Value::float(value.cells[at].clone()))),
                Err(names) => names,
            },
            Meaning::Place(place) if self.shape_of(&place).is_empty() => match self.member_of_place(place, text) {
                Ok(member) => return Some(Meaning::Place(member)),
                Err(names) => names,
            },
            _ => Vec::new(),
        };
        if self.library.has_lost(text) {
            return None;
        }
        let mut names: Vec<&str> = names.iter().map(String::as_str).collect();
        names.sort_unstable();
        let help = match closest(text, names.iter().copied()) {
            Some(near) => format!("did you mean `{near}`?"),
            None if names.is_empty() => "it has no members at all; an array needs an index first".to_owned(),
            None => format!("it has {}", listing(names)),
        };
        let message = format!("`{}` has no member `{text}`", self.quote(owner));
        self.fail(Diagnostic::error("unknown-member", message, name.span).help(help))
    }

    /// A component or a signal's parameter, or else the names of those that there are.
    fn member_of_place(&self, place: Place, name: &str) -> Result<Place, Vec<String>> {
        if let Purpose::Presence(signal) = self.variable(place.variable).purpose {
            let fields = self.signals[signal].fields.iter().filter(|field| !field.name.is_empty());
            let found = fields.clone().find(|field| field.name == name);
            let names = || fields.map(|field| field.name.clone()).collect();
            return found.map(|field| Place { variable: field.variable, ..place }).ok_or_else(names);
        }
        component(self.type_of(&place), name).map(|at| Place { component: Some(at), ..place })
    }

    /// The dimensions that are left to index.
    pub(super) fn shape_of(&self, place: &Place) -> &[u32] {
        &self.variable(place.variable).shape[place.indices.len()..]
    }

    pub(super) fn type_of(&self, place: &Place) -> ValueType {
        if place.component.is_some() { ValueType::Float } else { self.variable(place.variable).ty }
    }

    pub(super) fn registers_of(&self, place: &Place) -> Vec<tickchart_program::RegisterId> {
        let registers = &self.variable(place.variable).registers;
        place.component.map_or(registers.clone(), |at| vec![registers[at]])
    }

    /// The elements of an array, one dimension down.
    pub(super) fn elements(&self, meaning: &Meaning<'a>) -> Option<Vec<Meaning<'a>>> {
        match meaning {
            Meaning::Elements(elements) => Some(elements.to_vec()),
            Meaning::Place(place) => {
                let length = *self.shape_of(place).first()? as i32;
                Some((0..length).map(|at| Meaning::Place(place.element(Expr::int(at)))).collect())
            }
            _ => None,
        }
    }

    fn check_index(&mut self, is_valid: Expr, span: Span, code: &mut Code) {
        if is_valid != Expr::bool(true) {
            let message = format!("an index of `{}` is out of range", self.quote(span));
            let fault = self.fault(FaultKind::IndexOutOfRange, message, span);
            let raise = self.flow.private(vec![Stmt::Fault(fault)]);
            code.push(self.flow.branch(is_valid, Some(span), NodeId::EMPTY, raise));
        }
    }

    /// The position of a single value in its registers, if they are arrays.
    pub(super) fn address(&mut self, place: &Place, span: Span, code: &mut Code) -> Option<Option<Expr>> {
        if !self.shape_of(place).is_empty() {
            let name = self.quote(span);
            let diagnostic = Diagnostic::error("type", format!("`{name}` is an array, not one value"), span);
            return self.fail(diagnostic.help(format!("choose an element: `{name}[0]`")));
        }
        let dimensions: Vec<(&Expr, u32)> =
            place.indices.iter().zip(self.variable(place.variable).shape.clone()).collect();
        let checks = dimensions.iter().map(|(index, length)| is_within(index, *length));
        let Some(is_valid) = fold::join(BinaryOp::And, checks) else { return Some(None) };
        self.check_index(is_valid.clone(), span, code);
        let flat = dimensions[1..].iter().fold(dimensions[0].0.clone(), |outer, (index, length)| {
            let start = fold::binary(BinaryOp::Multiply, outer, Expr::int(*length as i32));
            fold::binary(BinaryOp::Add, start, (*index).clone())
        });
        if dimensions.len() == 1 || is_valid == Expr::bool(true) {
            return Some(Some(flat));
        }
        // One index out of range must not land in a neighbouring row.
        let guarded = Value::new(ValueType::Int, is_valid.select(flat, Expr::int(-1)));
        Some(Some(self.freeze(guarded, span, code).into_cell()))
    }

    pub(super) fn read_at(&mut self, place: &Place, address: Option<&Expr>, span: Span) -> Value {
        self.variable_mut(place.variable).is_read = true;
        if self.variable(place.variable).role == Role::Clock {
            self.note_clock_use(place.variable, span);
        }
        let cells = self.registers_of(place).iter().map(|register| fold::read(*register, address)).collect();
        Value { ty: self.type_of(place), cells }
    }

    pub(super) fn read(&mut self, meaning: Meaning<'a>, span: Span, code: &mut Code) -> Option<Value> {
        let (what, help) = match meaning {
            Meaning::Place(place) => {
                let address = self.address(&place, span, code)?;
                return Some(self.read_at(&place, address.as_ref(), span));
            }
            Meaning::Constant(value) => {
                self.builder.spend(value.cells.iter().map(crate::builder::size).sum());
                return Some(value);
            }
            Meaning::Broken => return None,
            Meaning::Elements(_) => ("an array", "choose an element: `{}[0]`"),
            Meaning::Record(..) => ("a record", "choose a member: `{}.name`"),
            Meaning::Enumeration(_) => ("an enum", "choose one of its values: `{}.Name`"),
            Meaning::Methods(_) | Meaning::Extern(_) | Meaning::Signature(..) => ("a function", "call it: `{}()`"),
        };
        let name = self.quote(span);
        let diagnostic = Diagnostic::error("type", format!("`{name}` is {what}, not one value"), span);
        self.fail(diagnostic.help(help.replace("{}", &name)))
    }
}

fn component(ty: ValueType, name: &str) -> Result<usize, Vec<String>> {
    let names = &COMPONENTS[..if is_vector(ty) { ty.cells() } else { 0 }];
    names.iter().position(|known| *known == name).ok_or_else(|| names.iter().map(|name| (*name).to_owned()).collect())
}
