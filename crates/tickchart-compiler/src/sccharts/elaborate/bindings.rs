//! What the inputs and outputs of a referenced chart stand for.

use rustc_hash::FxHashMap;
use tickchart_program::{Delivery, ValueType};

use super::declarations::Declared;
use super::scope::Meaning;
use super::values::common_type;
use super::variables::Purpose;
use super::{Code, Elaborator};
use crate::sccharts::syntax::ast::{self, Binding, ExprKind, Name};
use crate::suggest::{closest, listing};
use crate::{Diagnostic, Span};

impl<'a> Elaborator<'a> {
    /// What each input and output of `chart` stands for. A parameter that is left out keeps its default.
    pub(super) fn bind(
        &mut self,
        chart: &Name,
        formals: &[Declared<'a>],
        bindings: &'a [Binding],
    ) -> FxHashMap<&'a str, (Meaning<'a>, Span)> {
        self.builder.spend(formals.len() * (1 + (bindings.len() >> 4)));
        let names: Vec<&'a str> = formals.iter().map(|formal| formal.name().text.as_str()).collect();
        let (mut bound, mut next, mut failed) = (FxHashMap::default(), 0, false);
        for binding in bindings {
            let position =
                binding.formal.as_ref().map_or(Some(next), |formal| names.iter().position(|name| *name == formal.text));
            let actual = self.actual(&binding.actual).unwrap_or(Meaning::Broken);
            let Some(position) = position.filter(|position| *position < names.len()) else {
                failed = true;
                self.report.push(unbindable(chart, binding, &names));
                continue;
            };
            next = position + 1;
            let earlier = bound.remove(names[position]);
            let meaning = self.merge_binding(names[position], binding, actual, earlier).unwrap_or(Meaning::Broken);
            bound.insert(names[position], (meaning, binding.actual.span));
        }
        for (formal, name) in formals.iter().zip(names) {
            if bound.contains_key(name) {
                continue;
            }
            let meaning = match self.find_or_implicit(name, chart.span) {
                Some(meaning) => meaning,
                None if formal.annotation("Param").is_some() => continue,
                None if failed || self.library.has_lost(name) => Meaning::Broken,
                None => {
                    let diagnostic = Diagnostic::error(
                        "binding",
                        format!("nothing is bound to `{name}` of `{}`", chart.text),
                        chart.span,
                    )
                    .also(formal.name().span, "declared here");
                    self.report.push(diagnostic.help(format!(
                        "bind it, `{}(x to {name})`, or declare a `{name}` around this place",
                        chart.text
                    )));
                    Meaning::Broken
                }
            };
            bound.insert(name, (meaning, chart.span));
        }
        bound
    }

    fn actual(&mut self, expr: &'a ast::Expr) -> Option<Meaning<'a>> {
        let mut code = Code::new();
        let meaning = match &expr.bare().kind {
            ExprKind::Place(place) => self.meaning(place, &mut code)?,
            _ => Meaning::Constant(self.value(expr, None, &mut code)?),
        };
        let is_calculation = matches!(&meaning, Meaning::Constant(value) if !value.is_constant());
        if is_calculation || !code.is_empty() {
            let diagnostic =
                Diagnostic::error("binding", "only a variable, a signal or a constant can be bound", expr.span);
            return self.fail(diagnostic.help("compute this in a variable, with a `dataflow` equation, and bind that"));
        }
        Some(meaning)
    }

    /// An array may be bound element by element, in order.
    fn merge_binding(
        &mut self,
        name: &str,
        binding: &'a Binding,
        actual: Meaning<'a>,
        earlier: Option<(Meaning<'a>, Span)>,
    ) -> Option<Meaning<'a>> {
        let span = binding.actual.span;
        let mut elements = match (&binding.indices[..], earlier) {
            ([], None) => return Some(actual),
            ([_, ..], None) => Vec::new(),
            ([_, ..], Some((Meaning::Elements(elements), _))) => elements.to_vec(),
            (_, Some((_, first))) => {
                let diagnostic =
                    Diagnostic::error("binding", format!("`{name}` is bound twice"), span).also(first, "first here");
                return self.fail(
                    diagnostic.help("a binding without `to` takes the input or output after the one bound last"),
                );
            }
        };
        self.builder.spend(elements.len());
        if binding.indices.len() > 1 || self.constant_int(&binding.indices[0], "this index")? != elements.len() as i32 {
            let diagnostic =
                Diagnostic::error("binding", format!("expected a binding to `{name}[{}]`", elements.len()), span);
            return self.fail(diagnostic.help("bind the elements in order, or bind a whole array"));
        }
        elements.push(actual);
        Some(Meaning::Elements(elements.into()))
    }

    /// `actual` as the chart that declares `formal` is to see it.
    pub(super) fn check_binding(
        &mut self,
        formal: Declared<'a>,
        ty: Option<ValueType>,
        actual: Meaning<'a>,
        span: Span,
    ) -> Option<Meaning<'a>> {
        let (modifiers, name) = (formal.declaration.modifiers, &formal.name().text);
        let (mut single, mut dimensions) = (actual.clone(), 0);
        while let Some(elements) = self.elements(&single) {
            self.builder.spend(elements.len() >> 2);
            (single, dimensions) = (elements.into_iter().next()?, dimensions + 1);
        }
        let (found, signal) = match &single {
            Meaning::Place(place) => match self.variable(place.variable).purpose {
                Purpose::Presence(signal) => (ValueType::Bool, Some(&self.signals[signal])),
                _ => (self.type_of(place), None),
            },
            Meaning::Constant(value) => (value.ty, None),
            Meaning::Broken => return None,
            _ => {
                return self.misbound(
                    formal,
                    span,
                    format!("`{name}` needs a variable, a signal or a constant"),
                    "bind one of its members",
                );
            }
        };
        let wanted = ty.filter(|_| !modifiers.signal).unwrap_or(ValueType::Bool);
        let parameters = formal.variable.parameters.len().max(usize::from(ty.is_some()));
        let (message, help) = match signal {
            _ if dimensions != formal.variable.dimensions.len() => (
                format!("`{name}` has {} dimensions, but this has {dimensions}", formal.variable.dimensions.len()),
                "bind an array to an array, and a single value to a single value",
            ),
            _ if modifiers.output && matches!(single, Meaning::Constant(_)) => {
                (format!("the output `{name}` is bound to a constant"), "bind a variable")
            }
            None if modifiers.signal && (modifiers.output || parameters > 0) => {
                (format!("`{name}` is a signal, but this is not"), "bind a signal")
            }
            Some(_) if !modifiers.signal && modifiers.output => {
                (format!("`{name}` is a variable, but this is a signal"), "bind a variable")
            }
            Some(signal)
                if modifiers.signal && parameters != signal.fields.len() && (parameters > 0 || modifiers.output) =>
            {
                (
                    format!(
                        "`{name}` and this signal carry different numbers of values: {parameters} and {}",
                        signal.fields.len()
                    ),
                    "declare both alike",
                )
            }
            Some(signal)
                if !formal
                    .variable
                    .parameters
                    .iter()
                    .map(|parameter| &parameter.name.text)
                    .zip(&signal.fields)
                    .all(|(name, field)| *name == field.name) =>
            {
                (format!("the parameters of `{name}` have other names than this signal's"), "declare both alike")
            }
            Some(signal)
                if (modifiers.delayed && !signal.is_delayed())
                    || (formal.annotation("Queued").is_some() && !signal.is_queued()) =>
            {
                (
                    format!("`{name}` is delayed or queued, but this signal is not"),
                    "the bound signal decides when it arrives, so declare both alike",
                )
            }
            Some(signal)
                if formal.annotation("Latest").is_some()
                    && matches!(signal.delivery, Some(Delivery::Each | Delivery::Queued)) =>
            {
                (
                    format!("`{name}` keeps only its last send, but this signal does not"),
                    "the bound signal decides what becomes of the sends, so declare both with `@Latest`",
                )
            }
            _ if common_type(found, wanted).is_none() => (
                format!("`{name}` is {}, but this is {}", self.type_name(wanted), self.type_name(found)),
                "check the order of the bindings, or name each: `x to name`",
            ),
            _ => {
                return match actual {
                    Meaning::Constant(value) => self.convert(value, wanted, span).map(Meaning::Constant),
                    other => Some(other),
                };
            }
        };
        self.misbound(formal, span, message, help)
    }

    fn misbound(&mut self, formal: Declared, span: Span, message: String, help: &str) -> Option<Meaning<'a>> {
        self.fail(Diagnostic::error("binding", message, span).also(formal.name().span, "declared here").help(help))
    }
}

fn unbindable(chart: &Name, binding: &Binding, names: &[&str]) -> Diagnostic {
    let all =
        if names.is_empty() { "it has none".to_owned() } else { format!("it has {}", listing(names.iter().copied())) };
    match &binding.formal {
        Some(formal) => {
            let help =
                closest(&formal.text, names.iter().copied()).map_or(all, |near| format!("did you mean `{near}`?"));
            Diagnostic::error(
                "binding",
                format!("`{}` has no input or output `{}`", chart.text, formal.text),
                formal.span,
            )
            .help(help)
        }
        None => Diagnostic::error(
            "binding",
            format!("`{}` has no input or output left for this", chart.text),
            binding.actual.span,
        )
        .help(all),
    }
}
