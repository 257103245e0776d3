//! Calls to the host, and backtick text.

use tickchart_program::{Expr, Function, FunctionKind, Parameter, Stmt, ValueType, limits};

use super::assignments::Assignment;
use super::calls::Wanted;
use super::scope::{Meaning, Place, ScopeId};
use super::values::Value;
use super::{Code, Elaborator};
use crate::flow::{Access, Class, Key, Update, reads};
use crate::sccharts::host_text::{self, Literal};
use crate::sccharts::syntax::ast::{self, Argument, ExprKind};
use crate::{Diagnostic, Span, fold};

/// One parameter of a call.
struct Passed {
    parameter: Parameter,
    cells: Vec<Expr>,
}

impl Passed {
    fn by_value(name: &str, value: Value) -> Self {
        Self { parameter: Parameter::new(name, value.ty), cells: value.cells }
    }
}

impl<'a> Elaborator<'a> {
    pub(super) fn host_text(&mut self, text: &str, wanted: Wanted, span: Span, code: &mut Code) -> Option<Value> {
        let Some((name, arguments)) = host_text::call(text) else {
            // A constant is no effect, so in that place it gets the advice for other C code.
            return self.host_constant(if wanted == Wanted::Effect { ";" } else { text }, span);
        };
        let passed = arguments.iter().map(|argument| Some(Passed::by_value("", self.host_constant(argument, span)?)));
        let passed = passed.collect::<Option<_>>()?;
        self.call_host(name, FunctionKind::Either, passed, result_type(wanted), span, code)
    }

    fn host_constant(&mut self, text: &str, span: Span) -> Option<Value> {
        match self.library.constants.value(text) {
            Ok(Literal::Bool(value)) => Some(Value::bool(Expr::bool(value))),
            Ok(Literal::Int(value)) => Some(Value::int(value)),
            Ok(Literal::Float(value)) => Some(Value::float(Expr::float(value))),
            Ok(Literal::String(text)) => Some(self.string(&text)),
            Err(refusal) => {
                let mut diagnostic =
                    Diagnostic { help: refusal.help, ..Diagnostic::error(refusal.code, refusal.message, span) };
                if let Some(symbol) = self.find(text.trim()) {
                    diagnostic = diagnostic.also(symbol.span, "to use this, write its name without backticks");
                }
                self.fail(diagnostic)
            }
        }
    }

    /// A call whose signature follows from its arguments and its place.
    pub(super) fn untyped_call(
        &mut self,
        name: &str,
        arguments: &'a [Argument],
        wanted: Wanted,
        span: Span,
        code: &mut Code,
    ) -> Option<Value> {
        let mut passed: Vec<Option<Passed>> = Vec::new();
        let mut single = Vec::new();
        for argument in arguments {
            let meaning = match (self.array_named_by(&argument.value, code), &argument.value.kind) {
                (None, ExprKind::Place(place)) if argument.by_reference => Some(self.meaning(place, code)?),
                (array, _) => array,
            };
            match meaning {
                // As in C, a function can change an array that it is given.
                Some(meaning) => passed.push(Some(self.pass_whole(
                    meaning,
                    !name.starts_with("print"),
                    argument.value.span,
                    code,
                )?)),
                None => {
                    single.push(&argument.value);
                    passed.push(None);
                }
            }
        }
        let mut values = self.values(&single, |_, _| None, code)?.into_iter();
        let passed = passed.into_iter().map(|whole| whole.or_else(|| Some(Passed::by_value("", values.next()?))));
        self.call_host(name, FunctionKind::Either, passed.collect::<Option<_>>()?, result_type(wanted), span, code)
    }

    fn pass_whole(&mut self, meaning: Meaning<'a>, may_change: bool, span: Span, code: &mut Code) -> Option<Passed> {
        let (is_array, by_reference) = (self.is_array(&meaning), may_change && matches!(meaning, Meaning::Place(_)));
        let (mut pending, mut values) = (vec![meaning], Vec::new());
        while let Some(next) = pending.pop().filter(|_| values.len() <= limits::ARGUMENTS) {
            match self.elements(&next) {
                Some(elements) => pending.extend(elements.into_iter().rev()),
                None if by_reference => {
                    let how = Assignment { is_initialiser: false, ..Assignment::initialiser(span) };
                    let place: Place = self.writable(next, how)?;
                    values.push(self.read(Meaning::Place(place), span, code)?);
                }
                None => values.push(self.read(next, span, code)?),
            }
        }
        let (ty, length) = (values.first()?.ty, is_array.then_some(values.len() as u32));
        let cells = values.into_iter().map(|value| self.convert(value, ty, span)).collect::<Option<Vec<Value>>>()?;
        let parameter = Parameter { length, by_reference, ..Parameter::new("", ty) };
        Some(Passed { parameter, cells: cells.into_iter().flat_map(|value| value.cells).collect() })
    }

    /// The types of a signature's parameters and result.
    pub(super) fn signature_types(
        &mut self,
        signature: &'a ast::Signature,
    ) -> Option<(Vec<ValueType>, Option<ValueType>)> {
        let parameters = self.parameter_types(&signature.parameters);
        let result = match &signature.result {
            Some(ty) => Some(self.value_type(ty)?),
            None => None,
        };
        Some((parameters?, result))
    }

    pub(super) fn parameter_types(&mut self, parameters: &'a [ast::Parameter]) -> Option<Vec<ValueType>> {
        let types: Vec<Option<ValueType>> = (0..parameters.len())
            .map(|at| {
                let (name, earlier) = (&parameters[at].name, &parameters[..at.min(limits::ARGUMENTS)]);
                if parameters[at].is_array {
                    let diagnostic = Diagnostic::error("type", "this parameter cannot be an array", name.span);
                    return self.fail(diagnostic.help("pass the elements one by one, or use a `vec2` or `vec3`"));
                }
                if earlier.iter().any(|other| other.name.text == name.text) {
                    let message = format!("there are two parameters named `{}`", name.text);
                    return self
                        .fail(Diagnostic::error("duplicate-name", message, name.span).help("rename one of them"));
                }
                self.value_type(&parameters[at].ty)
            })
            .collect();
        types.into_iter().collect()
    }

    /// The values of arguments, in the types of their parameters.
    pub(super) fn arguments(
        &mut self,
        arguments: &'a [Argument],
        types: &[ValueType],
        code: &mut Code,
    ) -> Option<Vec<Value>> {
        if let Some(argument) = arguments.iter().find(|argument| argument.by_reference) {
            let diagnostic = Diagnostic::error("arguments", "this cannot be passed with `&`", argument.value.span);
            return self.fail(diagnostic.help("remove the `&`; to get something back, give the function a result"));
        }
        let expressions: Vec<&ast::Expr> = arguments.iter().map(|argument| &argument.value).collect();
        let values = self.values(&expressions, |at, _| Some(types[at]), code)?;
        let typed = values.into_iter().zip(types).zip(expressions);
        typed.map(|((value, ty), expr)| self.convert(value, *ty, expr.span)).collect()
    }

    pub(super) fn typed_call(
        &mut self,
        signature: &'a ast::Signature,
        scope: ScopeId,
        arguments: &'a [Argument],
        span: Span,
        code: &mut Code,
    ) -> Option<Value> {
        self.check_signature(signature, arguments.len(), span)?;
        let (types, result) = self.in_scope(scope, |this| this.signature_types(signature))?;
        let values = self.arguments(arguments, &types, code)?.into_iter().zip(&signature.parameters);
        let passed = values.map(|(value, parameter)| Passed::by_value(&parameter.name.text, value)).collect();
        let kind = if result.is_some() { FunctionKind::Query } else { FunctionKind::Command };
        self.call_host(&signature.name.text, kind, passed, result, span, code)
    }

    fn call_host(
        &mut self,
        name: &str,
        kind: FunctionKind,
        passed: Vec<Passed>,
        result: Option<ValueType>,
        span: Span,
        code: &mut Code,
    ) -> Option<Value> {
        self.check_cells(passed.iter().map(|passed| passed.cells.len()).sum(), span)?;
        let mut results = result.map_or(Vec::new(), |ty| self.temporaries(ty));
        let value = result.map_or(Value::NOTHING, |ty| Value::of_registers(ty, &results));
        let zero = Expr::Constant(value.ty.cell_type().zero());
        let mut before: Vec<Stmt> = results.iter().map(|result| Stmt::Assign(*result, zero.clone())).collect();
        let (mut parameters, mut arguments, mut accesses, mut after) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for Passed { parameter, cells } in passed {
            for cell in cells {
                let target = match &cell {
                    Expr::Read(register) if parameter.by_reference => Some((*register, None)),
                    Expr::ReadAt(register, index) if parameter.by_reference => Some((*register, Some(&**index))),
                    _ => None,
                };
                if let Some((register, address)) = target {
                    let answer = self.builder.temporary(parameter.ty.cell_type());
                    before.push(Stmt::Assign(answer, cell.clone()));
                    after.push(fold::write(register, address, Expr::Read(answer)));
                    results.push(answer);
                    accesses.extend(reads(address, span));
                    accesses.push(Access {
                        key: Key::new(register, address),
                        class: Class::Update(Update::OPAQUE),
                        span,
                    });
                    self.writes += 1;
                } else {
                    accesses.extend(reads([&cell], span));
                }
                arguments.push(cell);
            }
            parameters.push(parameter);
        }
        let function = self.builder.function(Function { name: name.to_owned(), kind, parameters, result });
        before.push(Stmt::Call { function, arguments, results });
        code.push(self.flow.step([before, after].concat(), accesses));
        Some(value)
    }

    pub(super) fn check_cells(&mut self, cells: usize, span: Span) -> Option<()> {
        if cells <= limits::ARGUMENTS {
            return Some(());
        }
        let message = format!("this passes more than {} values at once", limits::ARGUMENTS);
        self.fail(Diagnostic::error("limit", message, span).help("let the host read a large array as an output"))
    }
}

fn result_type(wanted: Wanted) -> Option<ValueType> {
    match wanted {
        Wanted::Effect => None,
        Wanted::Value(hint) => Some(hint.unwrap_or(ValueType::Float)),
    }
}
