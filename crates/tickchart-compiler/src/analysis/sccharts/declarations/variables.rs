//! Declares one variable, signal or constant.

use tickchart_program::{Identity, Role, StateId, ValueType, VariableKind};

use super::identities::inside;
use super::initialisers::{Initialiser, constant};
use super::interface::{check_annotations, expose, exposure, parameter_range};
use super::lists::{add_length, check_list};
use super::signals::declare_signal;
use super::types::{shape, value_type};
use super::{Declared, Destination, Formals, Pending, define_member};
use crate::Diagnostic;
use crate::analysis::DefinitionKind;
use crate::analysis::sccharts::ast::{self, Declaration, Name, Type};
use crate::analysis::sccharts::chart::{Exposure, Item, ListPart, Variable, VariableId};
use crate::analysis::sccharts::clocks::declare_clock;
use crate::analysis::sccharts::code::assignments::{Assignment, assign};
use crate::analysis::sccharts::context::{Context, Env};
use crate::analysis::sccharts::scopes::{Meaning, ScopeId};
use crate::analysis::sccharts::structure::bindings::check_binding;
use crate::analysis::sccharts::typed::{Expr, ExprKind, Local};
use crate::depth::Bounded;

pub fn declare<'a>(
    cx: &mut Context<'a>,
    env: Env,
    declared: Declared<'a>,
    into: &Destination<'a>,
    pending: &mut Pending<'a>,
) {
    let (name, mut formulas) = (declared.name(), Vec::new());
    let is_new = cx.proceed(name.span).is_some() && cx.scopes[env.scope].get(&name.text).is_none();
    let earlier_variables = cx.tables.variables.len();
    let meaning = is_new.then(|| meaning_of(cx, env, declared, into, pending, &mut formulas)).flatten();
    if cx.tables.variables.len() > earlier_variables || meaning.is_none() && declared.kind() != DefinitionKind::Constant
    {
        cx.recorder.saved(name.span);
    }
    cx.items.extend(formulas.into_iter().map(|formula| Item::Formulas(env.site, formula)));
    if declared.declaration.modifiers.input {
        pending.inputs.push(meaning.clone().unwrap_or(Meaning::Broken));
    }
    define_member(cx, env, declared.member, (name, declared.kind()), meaning, into);
}

/// `formulas` gets the definitions of the constants that this needs.
fn meaning_of<'a>(
    cx: &mut Context<'a>,
    env: Env,
    declared: Declared<'a>,
    into: &Destination<'a>,
    pending: &mut Pending<'a>,
    formulas: &mut Vec<Expr>,
) -> Option<Meaning<'a>> {
    let (modifiers, name) = (declared.declaration.modifiers, declared.name());
    let ty = match &declared.declaration.ty {
        Some(ty) => Some(value_type(cx, env, ty)?),
        None => None,
    };
    check_annotations(cx, declared, into)?;
    check_list(cx, declared.declaration, declared.variable)?;
    let initial = declared.variable.initial.as_ref();
    let initialiser = |target: Meaning<'a>, state: StateId, owned: Option<VariableId>| {
        let is_host_input = owned.is_some() && into.is_host() && modifiers.input;
        initial.map(|value| Initialiser { name, value, scope: env.scope, state, target, owned, is_host_input })
    };
    if let Formals::Bound(bound) = &into.formals
        && let Some((actual, span)) = bound.get(name.text.as_str()).filter(|_| declared.is_formal())
    {
        let actual = check_binding(cx, declared, ty, actual.clone(), *span, formulas)?;
        pending.initialisers.extend(initialiser(actual.clone(), into.owner, None).filter(|_| !modifiers.input));
        return Some(actual);
    }
    let shape = shape(cx, env, declared.variable)?;
    if modifiers.constant && !(modifiers.input && matches!(into.formals, Formals::Host | Formals::Fed(_))) {
        let Some((ty, value)) = ty.zip(initial) else {
            let diagnostic =
                Diagnostic::error("not-constant", format!("the constant `{}` has no value", name.text), name.span);
            return cx.fail(diagnostic.help(format!("write `{} = …`", name.text)));
        };
        return constant(cx, env, ty, &shape, value, formulas);
    }
    if let Some(existing) = global(cx, name).filter(|_| modifiers.global) {
        if let Meaning::Place(place) = &existing {
            cx.recorder.twins(name.span, cx.variable(place.variable).span);
        }
        return Some(existing);
    }

    let home = match into.formals {
        _ if modifiers.global => {
            let root = Destination::of_state(StateId::ROOT, into.scope, String::new());
            &Destination { exposed: Some(String::new()), formals: into.formals.clone(), ..root }
        }
        _ if modifiers.is_static => &Destination { owner: StateId::ROOT, ..into.clone() },
        Formals::Fed(outer) if declared.is_formal() => &Destination { owner: outer, ..into.clone() },
        _ => into,
    };
    // As with a bound output, a fed one is started again each time that its chart is.
    let restarts = matches!(into.formals, Formals::Fed(_)) && modifiers.output && !modifiers.input;
    let id = match ty {
        Some(ty) if !modifiers.signal => {
            let id = declare_variable(cx, declared, ty, shape, home)?;
            cx.items.push(Item::Variable(id, initial.is_none() || restarts));
            if let ListPart::Elements(length) = cx.variable(id).list {
                cx.items.push(Item::Variable(length, true));
            }
            id
        }
        _ => declare_signal(cx, env, declared, ty, shape, home)?,
    };
    if modifiers.global {
        cx.shared.globals.insert(&name.text, id);
    }
    let (state, owned) = if restarts { (into.owner, None) } else { (home.owner, Some(id)) };
    pending.initialisers.extend(initialiser(Meaning::Place(id.into()), state, owned));
    Some(Meaning::Place(id.into()))
}

/// The root's variable that a `global` declaration merges with.
fn global<'a>(cx: &Context<'a>, name: &Name) -> Option<Meaning<'a>> {
    let in_root = cx.scopes[ScopeId::ROOT].get(&name.text).map(|symbol| symbol.meaning.clone());
    in_root.or_else(|| cx.shared.globals.get(name.text.as_str()).map(|id| Meaning::Place((*id).into())))
}

/// With the key and the identity that it has in its destination.
pub fn variable_in(into: &Destination, declared: Declared, ty: ValueType, role: Role) -> Variable {
    let name = declared.name();
    let variable = Variable::new(&name.text, name.span, ty, role, into.owner);
    let identity = Identity {
        quantity: variable.identity.quantity,
        ..inside(&into.identity, &name.text, &declared.former_names())
    };
    Variable { key: into.key.followed_by(&name.text), identity, ..variable }
}

fn declare_variable(
    cx: &mut Context,
    declared: Declared,
    ty: ValueType,
    shape: Vec<u32>,
    into: &Destination,
) -> Option<VariableId> {
    let (role, kind) = match declared.declaration.ty {
        Some(Type::Clock) => (Role::Clock, VariableKind::Clock),
        _ if into.is_host() && declared.annotation("Param").is_some() => (Role::Parameter, VariableKind::Parameter),
        _ => (Role::Data, VariableKind::Data),
    };
    let id = cx.add_variable(Variable { shape, ..variable_in(into, declared, ty, role) });
    if role == Role::Clock {
        declare_clock(cx, id, declared)?;
    }
    let range = parameter_range(cx, declared, ty);
    if let Some(exposure) = exposure(declared, kind, into, into.is_host()) {
        expose(cx, id, Exposure { range, ..exposure }, declared.member.is_some_and(|member| member.is_private));
    }
    if declared.variable.is_list {
        add_length(cx, id);
    }
    Some(id)
}

/// A variable that lasts for one run of a method or a block.
pub fn add_local(cx: &mut Context, env: Env, name: &Name, ty: ValueType, shape: Vec<u32>) -> VariableId {
    cx.add_variable(Variable { shape, ..Variable::new(&name.text, name.span, ty, Role::Temporary, env.site.state) })
}

/// The variables of a method or a block.
pub fn declare_locals<'a>(cx: &mut Context<'a>, env: Env, declaration: &'a Declaration) -> Vec<Local> {
    let (modifiers, mut locals) = (declaration.modifiers, Vec::new());
    let into = Destination::of_state(env.site.state, env.scope, ":".to_owned());
    for variable in &declaration.variables {
        let declared = Declared { member: None, declaration, variable };
        let meaning = match &declaration.ty {
            _ if modifiers.constant => {
                let mut formulas = Vec::new();
                let meaning = meaning_of(cx, env, declared, &into, &mut Pending::default(), &mut formulas);
                locals.push(Local::Formulas(Expr::effect(ExprKind::Sequence(formulas), variable.name.span)));
                meaning
            }
            Some(ty) if !(modifiers.signal || modifiers.is_static || modifiers.global || matches!(ty, Type::Clock)) => {
                check_list(cx, declaration, variable).and_then(|()| declare_local(cx, env, variable, ty, &mut locals))
            }
            _ => cx.fail(
                Diagnostic::error(
                    "misplaced",
                    "a block can only declare plain variables and constants",
                    declaration.span,
                )
                .help("declare it in a state, where it lasts from tick to tick"),
            ),
        };
        define_member(cx, env, None, (&variable.name, declared.kind()), meaning, &into);
    }
    locals
}

fn declare_local<'a>(
    cx: &mut Context<'a>,
    env: Env,
    variable: &'a ast::Variable,
    ty: &Type,
    locals: &mut Vec<Local>,
) -> Option<Meaning<'a>> {
    let (ty, shape) = (value_type(cx, env, ty)?, shape(cx, env, variable)?);
    let (id, how) = (add_local(cx, env, &variable.name, ty, shape), Assignment::initialiser(variable.name.span));
    if variable.is_list {
        locals.push(Local::Variable(add_length(cx, id), None));
    }
    let start = variable.initial.as_ref().and_then(|value| assign(cx, env, Meaning::Place(id.into()), how, value));
    locals.push(Local::Variable(id, start));
    Some(Meaning::Place(id.into()))
}
