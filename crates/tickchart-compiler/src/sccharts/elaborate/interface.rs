//! What the host sees of the root's variables, and the annotations that shape it.

use rustc_hash::FxHashMap;
use tickchart_program::{Constant, ValueType, Variable, VariableKind, limits};

use super::Elaborator;
use super::declarations::{Declared, Declaring, Formals};
use super::variables::VariableId;
use crate::sccharts::syntax::ast::{Annotation, Name};
use crate::{Diagnostic, Span};

const DEFAULT_QUEUE: u32 = 16;

#[derive(Default)]
pub struct Interface {
    declared_at: FxHashMap<String, Span>,
    /// Each variable's position in the outline.
    positions: FxHashMap<VariableId, usize>,
}

#[derive(Clone)]
pub struct Exposure {
    pub kind: VariableKind,
    pub is_output: bool,
    pub is_private: bool,
    pub inbox: Option<VariableId>,
    pub range: Option<(f64, f64)>,
    pub doc: String,
}

impl Exposure {
    pub fn new(kind: VariableKind, is_output: bool, doc: &str) -> Self {
        Self { kind, is_output, is_private: false, inbox: None, range: None, doc: doc.to_owned() }
    }

    /// `is_host` says whether `output` means anything in the declaration.
    pub fn of(declared: Declared, kind: VariableKind, is_host: bool) -> Self {
        let (is_private, doc) = declared.member.map_or((false, ""), |member| (member.is_private, &member.doc));
        Self { is_private, ..Self::new(kind, is_host && declared.declaration.modifiers.output, doc) }
    }
}

/// The value of an annotation as a finite number.
pub fn number(value: &Name) -> Option<f64> {
    value.text.trim().trim_end_matches('f').parse().ok().filter(|number: &f64| number.is_finite())
}

impl Elaborator<'_> {
    pub(super) fn expose(&mut self, id: VariableId, name: String, exposure: Exposure) {
        let Exposure { kind, is_output, is_private, inbox, range, doc } = exposure;
        self.builder.spend((name.len() + doc.len()) >> 4);
        let variable = self.variable(id);
        let (span, location) = (variable.span, self.location(variable.span));
        let (ty, shape, registers) = (variable.ty, variable.shape.clone(), variable.registers.clone());
        if let Some(first) = self.interface.declared_at.insert(name.clone(), span) {
            if !is_private {
                let diagnostic = Diagnostic::error(
                    "duplicate-name",
                    format!("the host would see two variables named `{name}`"),
                    span,
                );
                self.report.push(diagnostic.also(first, "the other comes from here").help("rename one of them"));
            }
            return;
        }
        let inbox = inbox.map(|inbox| self.variable(inbox).registers.clone());
        self.interface.positions.insert(id, self.builder.program.outline.variables.len());
        self.outline().variables.push(Variable {
            name,
            ty,
            shape,
            kind,
            is_output,
            registers,
            inbox,
            range,
            doc,
            location,
        });
    }

    pub(super) fn exposed(&mut self, id: VariableId) -> Option<&mut Variable> {
        let position = *self.interface.positions.get(&id)?;
        self.outline().variables.get_mut(position)
    }

    /// Refuses what a declaration's kind leaves no room for.
    pub(super) fn check_extensions(&mut self, declared: Declared, into: &Declaring) -> Option<()> {
        self.name_assumed_range(declared);
        let (modifiers, variable, name) = (declared.declaration.modifiers, declared.variable, declared.name());
        let is_input = modifiers.input && !matches!(into.formals, Formals::Local);
        let (param, queued) = (declared.annotation("Param"), declared.annotation("Queued"));
        let latest = declared.annotation("Latest");
        let combines = variable.combiner.is_some() || variable.parameters.iter().any(|it| it.combiner.is_some());
        let (code, message, span, help) = match (param, queued) {
            _ if let Some(latest) = latest
                && !(modifiers.signal && is_input) =>
            {
                (
                    "latest",
                    "`@Latest` is for input signals",
                    latest.name.span,
                    "write `@Latest input signal`; other inputs keep their last value anyway",
                )
            }
            _ if let Some(latest) = latest
                && (queued.is_some() || combines) =>
            {
                (
                    "latest",
                    "a signal that keeps only its last send cannot also queue or combine them",
                    latest.name.span,
                    "choose one of `@Latest`, `@Queued` and `combine`",
                )
            }
            (Some(param), _) if !is_input || modifiers.output || modifiers.signal => (
                "param",
                "`@Param` is for a chart's input variables",
                param.name.span,
                "declare it at the top of the chart: `@Param input float speed = 3`",
            ),
            (_, Some(queued))
                if !modifiers.signal
                    || !(modifiers.delayed || (is_input && !matches!(into.formals, Formals::Fed(_)))) =>
            {
                (
                    "queued",
                    "`@Queued` is for input signals and delayed signals",
                    queued.name.span,
                    "write `@Queued input signal` for sends by the host, or `@Queued delayed signal` for the chart's own",
                )
            }
            _ if modifiers.delayed && modifiers.input && matches!(into.formals, Formals::Host) => (
                "delayed-signal",
                "an input cannot be delayed",
                declared.declaration.span,
                "what the host sends arrives in the next tick anyway; remove `delayed`",
            ),
            _ if (modifiers.delayed || queued.is_some()) && !variable.dimensions.is_empty() => (
                "delayed-signal",
                "an array of signals cannot be delayed or queued",
                name.span,
                "use one signal, and pass the index as a parameter",
            ),
            _ if !variable.bindings.is_empty() => {
                ("syntax", "only an instance of a chart has bindings", name.span, "a start value is written `= value`")
            }
            _ => match variable.combiner.filter(|_| !modifiers.signal) {
                Some(combiner) => (
                    "combine",
                    "`combine` is for signals with a value",
                    combiner.span,
                    "write `signal int damage combine +`",
                ),
                None => return Some(()),
            },
        };
        self.fail(Diagnostic::error(code, message, span).help(help))
    }

    pub(super) fn queue_capacity(&mut self, queued: &Annotation) -> Option<u32> {
        let capacity = match &queued.values[..] {
            [] => Some(DEFAULT_QUEUE),
            [value] => value.text.parse().ok().filter(|capacity| (1..=limits::ARRAY_LENGTH).contains(capacity)),
            _ => None,
        };
        capacity.or_else(|| {
            let message = format!("a queue holds from 1 to {} sends", limits::ARRAY_LENGTH);
            let help = format!("write `@Queued 8`, or just `@Queued` for {DEFAULT_QUEUE}");
            self.fail(Diagnostic::error("queued", message, queued.name.span).help(help))
        })
    }

    pub(super) fn parameter_range(&mut self, declared: Declared, ty: ValueType) -> Option<(f64, f64)> {
        let (range, param) = (declared.annotation("Range"), declared.annotation("Param"));
        if let Some(param) = param.filter(|param| !param.values.is_empty()) {
            let diagnostic = Diagnostic::error("param", "`@Param` takes no values", param.name.span);
            return self.fail(diagnostic.help("the default is the initialiser, and the range is `@Range 0, 10`"));
        }
        let (span, values) = range.map(|range| (range.name.span, &range.values))?;
        if param.is_none() {
            let diagnostic = Diagnostic::warning("param", "`@Range` does nothing without `@Param`", span);
            self.report.push(diagnostic.help("add `@Param`, or remove the range"));
            return None;
        }
        let is_whole = |bound: &f64| ty != ValueType::Int || bound.fract() == 0.0;
        let (message, help) = match values.iter().map(|value| number(value).filter(is_whole)).collect::<Vec<_>>()[..] {
            _ if !matches!(ty, ValueType::Int | ValueType::Float) => {
                ("only an int or a float has a range", "remove `@Range`")
            }
            [Some(least), Some(greatest)] if least > greatest => {
                ("this range is empty", "put the smaller number first")
            }
            [Some(least), Some(greatest)]
                if declared.variable.initial.is_none() && !(least..=greatest).contains(&0.0) =>
            {
                ("the default, 0, is outside this range", "give the parameter a default: `= …`")
            }
            [Some(least), Some(greatest)] => return Some((least, greatest)),
            _ => ("a range is two numbers of the parameter's type", "write `@Range 0, 10`"),
        };
        self.fail(Diagnostic::error("param", message, span).help(help))
    }

    pub(super) fn check_default(&mut self, id: VariableId, values: &[Constant], span: Span) -> Option<()> {
        let (least, greatest) = self.exposed(id)?.range?;
        let outside =
            values.iter().filter_map(|value| crate::fold::evaluate_number(&tickchart_program::Expr::Constant(*value)));
        let value = outside.into_iter().find(|value| !(least..=greatest).contains(value))?;
        let message = format!("the default, {value}, is outside the range from {least} to {greatest}");
        self.fail(Diagnostic::error("param", message, span).help("change the default or the `@Range`"))
    }
}
