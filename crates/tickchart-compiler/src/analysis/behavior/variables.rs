//! Declaring variables, and finding them.

use rustc_hash::FxHashMap;
use tickchart_program::Type;
use tickchart_syntax::behavior as syntax;

use super::script::{Variable, VariableId};
use super::{Context, twice};
use crate::analysis::{DefinitionKind, ScopeId};
use crate::draft::{Access, brief};
use crate::suggest::closest;
use crate::{Diagnostic, Span};

/// Looking for slips among more names than this is slow.
const MOST_COMPARED: usize = 512;

#[derive(Default)]
pub struct Variables {
    pub all: Vec<Variable>,
    globals: FxHashMap<String, VariableId>,
    /// Those of the present behavior.
    pub locals: FxHashMap<String, VariableId>,
    /// The first declaration of each name that is local to some behavior.
    pub locals_anywhere: FxHashMap<String, Span>,
}

impl Variables {
    fn find(&self, name: &str) -> Option<VariableId> {
        self.locals.get(name).or_else(|| self.globals.get(name)).copied()
    }

    /// Says what an undeclared name may have been meant for, if there is anything.
    fn explain(&self, diagnostic: Diagnostic, name: &str) -> Result<Diagnostic, Diagnostic> {
        if let Some(local) = self.locals_anywhere.get(name) {
            let help = "a behavior's variables are its own, and each is known from its declaration on";
            return Ok(diagnostic.also(*local, "this one cannot be seen from there").help(help));
        }
        let declared = self.locals.iter().chain(&self.globals).filter(|(_, id)| self.all[id.0].is_declared);
        let is_few = self.locals.len() + self.globals.len() <= MOST_COMPARED;
        match is_few.then(|| closest(name, declared.map(|(name, _)| name.as_str()))).flatten() {
            Some(meant) => Ok(diagnostic.help(format!("did you mean `{meant}`?"))),
            None => Err(diagnostic),
        }
    }
}

/// The variables of a declaration, each with the last type before it.
pub fn with_types(declaration: syntax::Declaration<'_>) -> impl Iterator<Item = (syntax::Variable<'_>, Type)> {
    declaration.variables().scan(None, |last, variable| {
        *last = variable.ty().and_then(syntax::Type::value).or(*last);
        Some((variable, (*last)?))
    })
}

pub fn declare(
    cx: &mut Context,
    written: syntax::Variable,
    ty: Type,
    access: Option<Access>,
    scope: Option<ScopeId>,
) -> Option<VariableId> {
    let (name, span) = (written.name()?.text(), cx.span(written.name()?));
    let former_names = written.former_names().map(syntax::FormerName::text).collect();
    Some(add(cx, Variable { name, span, former_names, ty, access, is_declared: true }, scope))
}

fn add(cx: &mut Context, variable: Variable, scope: Option<ScopeId>) -> VariableId {
    let Variables { all, globals, locals, .. } = &mut cx.variables;
    let (id, names) = (VariableId(all.len()), if variable.access.is_some() { globals } else { locals });
    if let Some(first) = names.insert(variable.name.clone(), id) {
        cx.report.push(twice(&variable.name, variable.span, all[first.0].span));
    }
    cx.recorder.define(&variable.name, variable.span, DefinitionKind::Variable, scope);
    cx.recorder.saved(variable.span);
    cx.recorder.declare_type(variable.span, variable.ty.into(), &[], &[]);
    all.push(variable);
    id
}

/// A name that is not declared is a float input.
pub fn readable(cx: &mut Context, written: syntax::Name) -> Option<VariableId> {
    let (name, span) = (written.text(), cx.span(written));
    if let Some(id) = cx.variables.find(&name) {
        cx.recorder.refer(span, cx.variables.all[id.0].span);
        return Some(id);
    } else if cx.lost_names.has(&name) {
        return None;
    }
    let message = format!("`{}` is not declared, so it is a float input", brief(&name));
    if let Ok(warning) = cx.variables.explain(Diagnostic::warning("implicit-input", message, span), &name) {
        cx.report.push(warning);
    }
    // The file's scope is the first.
    let (access, scope) = (Some(Access::Input), cx.recorder.is_on().then_some(ScopeId(0)));
    Some(add(cx, Variable { name, span, former_names: Vec::new(), ty: Type::Float, access, is_declared: false }, scope))
}

/// The target of a `set`.
pub fn writable(cx: &mut Context, written: syntax::Name) -> Option<VariableId> {
    let (text, span) = (written.text(), cx.span(written));
    let (name, found) = (brief(&text), cx.variables.find(&text).filter(|id| cx.variables.all[id.0].is_declared));
    let Some(id) = found else {
        let error = Diagnostic::error("unknown-name", format!("`{name}` is not declared"), span);
        let help = format!("declare it under `variable`, as in `float {name}`, or as `output float {name}`");
        let error = (!cx.lost_names.has(&text) && !cx.report.is_full()).then(|| cx.variables.explain(error, &text))?;
        return cx.fail(error.unwrap_or_else(|error| error.help(help)));
    };
    let variable = &cx.variables.all[id.0];
    cx.recorder.refer(span, variable.span);
    if variable.access == Some(Access::Input) {
        let error =
            Diagnostic::error("not-assignable", format!("`{name}` is an input, which only the game sets"), span);
        return cx.fail(
            error.also(variable.span, "it is declared here").help("make it an `output`, or copy it to a variable"),
        );
    }
    Some(id)
}
