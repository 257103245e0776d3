//! What is written like a call: methods, emissions, built-in functions and the host's.

use std::rc::Rc;

use tickchart_program::{Role, ValueType};

use super::builtins::is_builtin;
use super::scope::{Meaning, Method};
use super::statements::Frame;
use super::values::Value;
use super::variables::{Purpose, Variable};
use super::{Code, Elaborator};
use crate::sccharts::syntax::ast::{self, Argument, ExprKind, Name, PlaceRoot};
use crate::{Diagnostic, Span};

/// What the place of a call asks of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Effect,
    /// With a hint at the type.
    Value(Option<ValueType>),
}

impl<'a> Elaborator<'a> {
    /// Also a bare name as an effect, which is an emission.
    pub(super) fn call(&mut self, expr: &'a ast::Expr, wanted: Wanted, code: &mut Code) -> Option<Value> {
        let span = expr.span;
        let result = match &expr.kind {
            ExprKind::Host(text) => self.host_text(text, wanted, span, code),
            ExprKind::HostCall(name, arguments) => self.untyped_call(&name.text, arguments, wanted, span, code),
            ExprKind::Randomize(seed) => {
                seed.as_ref().and_then(|seed| self.value(seed, None, code));
                let diagnostic = Diagnostic::warning("randomize", "`randomize` does nothing", span);
                self.report.push(diagnostic.help("the host seeds each instance, so that a run can be repeated"));
                Some(if wanted == Wanted::Effect { Value::NOTHING } else { Value::int(0) })
            }
            ExprKind::Call(place, arguments) if self.calls_builtin(place) => match place.name.text.as_str() {
                "printf" => self.untyped_call("printf", arguments, wanted, span, code),
                _ => {
                    let arguments: Vec<&ast::Expr> = arguments.iter().map(|argument| &argument.value).collect();
                    let value = self.builtin(&place.name, &arguments, span, code)?;
                    if wanted == Wanted::Effect { self.no_effect(span) } else { Some(value) }
                }
            },
            ExprKind::Call(place, arguments) => self.with_meaning(place, code, &mut |this, callee, code| {
                this.call_meaning(callee, Some(arguments), wanted, [place.span, span], code)
            }),
            ExprKind::Place(place) => self.with_meaning(place, code, &mut |this, callee, code| {
                this.call_meaning(callee, None, wanted, [span, span], code)
            }),
            _ => self.no_effect(span),
        }?;
        if wanted != Wanted::Effect && result.cells.is_empty() {
            let diagnostic = Diagnostic::error("type", format!("`{}` gives no value", self.quote(span)), span);
            return self.fail(diagnostic.help("use it as an effect, after `do`, or declare the type of its result"));
        }
        Some(result)
    }

    fn no_effect(&mut self, span: Span) -> Option<Value> {
        let diagnostic = Diagnostic::error("no-effect", "this value is not used", span);
        self.fail(diagnostic.help(format!("assign it to a variable: `x = {}`", self.quote(span))))
    }

    /// A variable named `distance` can never be called, so it does not hide the function.
    fn calls_builtin(&self, callee: &ast::Place) -> bool {
        let is_bare = matches!(callee.root, PlaceRoot::Scope) && callee.steps.is_empty();
        is_bare
            && match self.find(&callee.name.text).map(|symbol| &symbol.meaning) {
                Some(Meaning::Place(place)) if self.variable(place.variable).purpose != Purpose::Data => false,
                Some(Meaning::Place(_) | Meaning::Constant(_)) => is_builtin(&callee.name.text),
                other => other.is_none(),
            }
    }

    /// The spans are those of the callee and of the whole call.
    fn call_meaning(
        &mut self,
        callee: Meaning<'a>,
        arguments: Option<&'a [Argument]>,
        wanted: Wanted,
        [name, span]: [Span; 2],
        code: &mut Code,
    ) -> Option<Value> {
        let text = self.quote(name);
        let (message, help) = match (callee, arguments) {
            (Meaning::Methods(methods), Some(arguments)) => {
                let fitting = methods.iter().find(|method| method.signature.parameters.len() == arguments.len());
                let method = fitting.unwrap_or(&methods[0]).clone();
                return self.nested(span, |this| this.inline(&method, arguments, span, code));
            }
            (Meaning::Extern(name), Some(arguments)) => return self.untyped_call(name, arguments, wanted, span, code),
            (Meaning::Signature(signature, scope), Some(arguments)) => {
                return self.typed_call(signature, scope, arguments, span, code);
            }
            (Meaning::Methods(_) | Meaning::Extern(_) | Meaning::Signature(..), None) => {
                (format!("`{text}` is a function, but is not called"), format!("write `{text}()`"))
            }
            (Meaning::Place(place), _) => match (self.variable(place.variable).purpose, wanted) {
                (Purpose::Presence(signal), Wanted::Effect) => {
                    return self
                        .emit(signal, &place, arguments.unwrap_or_default(), span, code)
                        .map(|()| Value::NOTHING);
                }
                (Purpose::Presence(_), _) => (
                    format!("`{text}` cannot be emitted inside an expression"),
                    format!("`{text}` alone tests whether it is present, and `val({text})` is its value"),
                ),
                _ => {
                    let value = if self.type_of(&place) == ValueType::Bool { "true" } else { "…" };
                    (
                        format!("`{text}` is a variable, not a signal or a function"),
                        format!("assign it: `{text} = {value}`"),
                    )
                }
            },
            _ => (format!("`{text}` is neither a signal nor a function"), "declare it as a `signal`".to_owned()),
        };
        self.fail(Diagnostic::error("not-callable", message, span).help(help))
    }

    pub(super) fn check_signature(&mut self, signature: &ast::Signature, given: usize, span: Span) -> Option<()> {
        let names: Vec<&str> = signature.parameters.iter().map(|parameter| parameter.name.text.as_str()).collect();
        self.check_arity(&signature.name.text, &names, given, span)
    }

    /// Compiles a method's body in the place of a call.
    fn inline(
        &mut self,
        method: &Rc<Method<'a>>,
        arguments: &'a [Argument],
        span: Span,
        code: &mut Code,
    ) -> Option<Value> {
        let signature = method.signature;
        self.check_signature(signature, arguments.len(), span)?;
        if self.frames.iter().any(|frame| frame.method.as_ref().is_some_and(|active| Rc::ptr_eq(active, method))) {
            let diagnostic = Diagnostic::error("recursion", format!("`{}` calls itself", signature.name.text), span);
            return self.fail(diagnostic.help("write a `while` or `for` loop instead"));
        }
        let scope = self.inner_scope(method.scope);
        for (parameter, argument) in signature.parameters.iter().zip(arguments) {
            let meaning = match &argument.value.kind {
                ExprKind::Place(place) if parameter.is_array || argument.by_reference => self.meaning(place, code)?,
                _ => {
                    let ty = self.in_scope(method.scope, |this| this.value_type(&parameter.ty))?;
                    let value = self.value_as(&argument.value, ty, code)?;
                    let local = self.local(&parameter.name, ty, Vec::new());
                    self.copy_to(&self.variable(local).registers.clone(), value, argument.value.span, code);
                    Meaning::Place(local.into())
                }
            };
            self.define(scope, &parameter.name, meaning);
        }
        self.run_method(method, scope, code)
    }

    /// Checks a method that no call may ever reach.
    pub(super) fn check_method(&mut self, method: &Rc<Method<'a>>) -> Option<Value> {
        let scope = self.inner_scope(method.scope);
        for parameter in &method.signature.parameters {
            let ty = self.in_scope(method.scope, |this| this.value_type(&parameter.ty)).filter(|_| !parameter.is_array);
            let meaning =
                ty.map_or(Meaning::Broken, |ty| Meaning::Place(self.local(&parameter.name, ty, Vec::new()).into()));
            self.define(scope, &parameter.name, meaning);
        }
        self.run_method(method, scope, &mut Code::new())
    }

    fn run_method(&mut self, method: &Rc<Method<'a>>, scope: super::ScopeId, code: &mut Code) -> Option<Value> {
        self.called.insert(method.signature.name.span);
        self.in_scope(scope, |this| {
            let result = match &method.signature.result {
                Some(ty) => this.value_type(ty).map(|ty| Some((ty, this.temporaries(ty))))?,
                None => None,
            };
            let value = result.as_ref().map_or(Value::NOTHING, |(ty, registers)| Value::of_registers(*ty, registers));
            let assigned = this.assigned.take();
            let frame = this.run_frame(Frame::new(Some(method.clone()), result), method.body, code)?;
            this.assigned = assigned;
            if !value.cells.is_empty() && !frame.has_return {
                let name = &method.signature.name;
                let diagnostic = Diagnostic::error("type", format!("`{}` never returns a value", name.text), name.span);
                return this.fail(diagnostic.help("end it with `return …`, or remove the type of its result"));
            }
            Some(value)
        })
    }

    /// A variable that lasts for one run of a method or a block.
    pub(super) fn local(&mut self, name: &Name, ty: ValueType, shape: Vec<u32>) -> super::variables::VariableId {
        let variable = Variable::new(&name.text, name.text.clone(), name.span, ty, Role::Temporary, self.site.state);
        self.add_variable(Variable { shape, ..variable })
    }

    /// `super.name`: the version that the method being compiled, or else the visible one, overrides.
    pub(super) fn super_method(&mut self, name: &Name) -> Option<Meaning<'a>> {
        let Meaning::Methods(visible) = self.look_up(name)? else { return self.look_up(name) };
        let running = self.frames.iter().rev().find_map(|frame| frame.method.as_ref());
        let running = running.filter(|method| method.signature.name.text == name.text);
        let versions = running.into_iter().chain(&visible).map(|method| method.overridden.as_ref().unwrap_or(method));
        Some(Meaning::Methods(versions.cloned().collect()))
    }
}
