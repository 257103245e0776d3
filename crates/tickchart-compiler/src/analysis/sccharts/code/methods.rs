//! Methods. A body is checked once, or once for each call that passes it an array or a variable as it is.

use rustc_hash::FxHashSet;

use super::calls::check_signature;
use super::expressions::value_as;
use super::places::meaning;
use super::statements::{Frame, in_frame};
use crate::analysis::DefinitionKind;
use crate::analysis::sccharts::ast::{self, Name, Signature};
use crate::analysis::sccharts::chart::VariableId;
use crate::analysis::sccharts::clocks::ClockUse;
use crate::analysis::sccharts::context::{Context, Env};
use crate::analysis::sccharts::declarations::types::value_type;
use crate::analysis::sccharts::declarations::variables::add_local;
use crate::analysis::sccharts::names::{define, is_free, look_up, redefine};
use crate::analysis::sccharts::scopes::{Meaning, MethodId, ScopeId, Symbol};
use crate::analysis::sccharts::typed::{Expr, ExprKind, MethodBody};
use crate::depth::Bounded;
use crate::{Diagnostic, Span};

pub struct Method<'a> {
    pub signature: &'a Signature,
    body: &'a ast::Block,
    extent: Span,
    scope: ScopeId,
    overridden: Option<MethodId>,
    /// Its body for the calls that pass only copies, once that has been checked; `None` inside if it has an error.
    for_copies: Option<Option<CheckedBody>>,
}

#[derive(Clone)]
struct CheckedBody {
    /// In [`Tables::bodies`](crate::analysis::sccharts::chart::Tables).
    position: usize,
    /// The first use of each clock. It counts as a use by each caller.
    clock_uses: Vec<ClockUse>,
}

pub fn declare_method<'a>(
    cx: &mut Context<'a>,
    env: Env,
    (signature, body): (&'a Signature, &'a ast::Block),
    extent: Span,
    is_override: bool,
    scope: ScopeId,
) {
    let name = &signature.name;
    let mut methods = match cx.scopes[scope].get(&name.text).map(|symbol| symbol.meaning.clone()) {
        Some(Meaning::Methods(methods)) => methods,
        _ if is_free(cx, scope, name) => Vec::new(),
        _ => return,
    };
    let twin =
        methods.iter().position(|other| cx.methods[other.0].signature.parameters.len() == signature.parameters.len());
    let overridden = twin.map(|twin| methods.remove(twin));
    overridden.into_iter().for_each(|other| cx.recorder.twins(name.span, cx.methods[other.0].signature.name.span));
    match (overridden, is_override) {
        (Some(first), false) => {
            let message = format!("there is already a method `{}` with as many parameters", name.text);
            let diagnostic = Diagnostic::error("duplicate-name", message, name.span)
                .also(cx.methods[first.0].signature.name.span, "declared here");
            cx.report.push(diagnostic.help("rename it; to replace an inherited method, write `override method`"));
        }
        (None, true) => {
            let message = format!("no method `{}` with as many parameters is inherited", name.text);
            let help = "remove `override`, or match the base chart's method";
            cx.report.push(Diagnostic::error("override", message, name.span).help(help));
        }
        _ => {}
    }
    methods.push(MethodId(cx.methods.len()));
    cx.methods.push(Method { signature, body, extent, scope: env.scope, overridden, for_copies: None });
    redefine(
        cx,
        scope,
        name,
        DefinitionKind::Method,
        Symbol { meaning: Meaning::Methods(methods), span: name.span, is_public: true },
    );
}

pub fn call_method<'a>(
    cx: &mut Context<'a>,
    env: Env,
    id: MethodId,
    written: &'a [ast::Argument],
    span: Span,
) -> Option<Expr> {
    cx.nested(span, |cx| {
        let Method { signature, scope, .. } = cx.methods[id.0];
        check_signature(cx, signature, written.len(), span)?;
        if cx.frames.iter().any(|frame| frame.method == Some(id)) {
            let diagnostic = Diagnostic::error("recursion", format!("`{}` calls itself", signature.name.text), span);
            return cx.fail(diagnostic.help("write a `while` or `for` loop instead"));
        }
        let (mut arguments, mut as_they_are) = (Vec::new(), Vec::new());
        for (parameter, argument) in signature.parameters.iter().zip(written) {
            as_they_are.push(match &argument.value.kind {
                ast::ExprKind::Place(place) if parameter.is_array || argument.by_reference => {
                    Some(meaning(cx, env, place, &mut arguments)?)
                }
                _ => {
                    let ty = value_type(cx, env.within(scope), &parameter.ty)?;
                    arguments.push(value_as(cx, env, &argument.value, ty)?);
                    None
                }
            });
        }
        let passes_copies = as_they_are.iter().all(Option::is_none);
        let known = cx.methods[id.0].for_copies.clone().filter(|_| passes_copies);
        let body = known.unwrap_or_else(|| check_body(cx, env, id, as_they_are));
        if passes_copies {
            cx.methods[id.0].for_copies.get_or_insert_with(|| body.clone());
        }
        let CheckedBody { position, clock_uses } = body?;
        cx.spend(clock_uses.len());
        cx.time.clocks.uses.extend(clock_uses.into_iter().map(|each| ClockUse { site: env.site, ..each }));
        Some(Expr { kind: ExprKind::MethodCall(position, arguments), result: cx.tables.bodies[position].result, span })
    })
}

/// `as_they_are` has the meaning of each parameter that is no copy.
fn check_body<'a>(
    cx: &mut Context<'a>,
    caller: Env,
    id: MethodId,
    as_they_are: Vec<Option<Meaning<'a>>>,
) -> Option<CheckedBody> {
    let Method { signature, body, extent, scope, .. } = cx.methods[id.0];
    cx.shared.checked_methods.insert(signature.name.span);
    let env = Env { scope: cx.inner_scope(scope, extent), assigned: None, ..caller };
    let mut parameters: Vec<VariableId> = Vec::new();
    for (parameter, given) in signature.parameters.iter().zip(as_they_are) {
        cx.for_index(|cx| value_type(cx, env.within(scope), &parameter.ty));
        let meaning = given.or_else(|| {
            let ty = value_type(cx, env.within(scope), &parameter.ty)?;
            parameters.push(add_local(cx, env, &parameter.name, ty, Vec::new()));
            parameters.last().map(|local| Meaning::Place((*local).into()))
        });
        define(cx, env.scope, &parameter.name, DefinitionKind::Parameter, meaning.unwrap_or(Meaning::Broken));
    }
    let result = match &signature.result {
        Some(ty) => Some(value_type(cx, env, ty)?),
        None => None,
    };
    let earlier_uses = cx.time.clocks.uses.len();
    let (block, frame) = in_frame(cx, env, Frame::new(Some(id), result), body)?;
    let (mut clock_uses, mut clocks) = (cx.time.clocks.uses.split_off(earlier_uses), FxHashSet::default());
    clock_uses.retain(|each| clocks.insert(each.clock));
    if result.is_some() && !frame.has_return && !cx.library.has_lost("return") {
        let name = &signature.name;
        let diagnostic = Diagnostic::error("type", format!("`{}` never returns a value", name.text), name.span);
        return cx.fail(diagnostic.help("end it with `return …`, or remove the type of its result"));
    }
    cx.tables.bodies.push(MethodBody { parameters, result, block });
    Some(CheckedBody { position: cx.tables.bodies.len() - 1, clock_uses })
}

/// Checks the methods that no call has reached. What an array parameter stands for is unknown there.
pub fn check_uncalled(cx: &mut Context) {
    for id in 0..cx.methods.len() {
        let signature = cx.methods[id].signature;
        if !cx.shared.checked_methods.contains(&signature.name.span) && cx.proceed(signature.name.span).is_some() {
            let arrays = signature.parameters.iter().map(|parameter| parameter.is_array.then_some(Meaning::Broken));
            check_body(cx, Env::default(), MethodId(id), arrays.collect());
        }
    }
}

/// `super.name`: the version that the method being checked, or else the visible one, overrides.
pub fn super_method<'a>(cx: &mut Context<'a>, env: Env, name: &Name) -> Option<Meaning<'a>> {
    let visible = match look_up(cx, env, name)? {
        Meaning::Methods(visible) => visible,
        other => return Some(other),
    };
    let running = cx.frames.iter().rev().find_map(|frame| frame.method);
    let running = running.filter(|method| cx.methods[method.0].signature.name.text == name.text);
    let versions = running.into_iter().chain(visible).map(|method| cx.methods[method.0].overridden.unwrap_or(method));
    Some(Meaning::Methods(versions.collect()))
}
