//! Gives each declaration its meaning.

pub mod files;
pub mod identities;
pub mod initialisers;
pub mod interface;
mod lists;
mod signals;
pub mod types;
pub mod variables;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tickchart_program::{Identity, Owner, StateId};

use super::ast::{self, Declaration, Member, MemberKind, Name};
use super::chart::Key;
use super::code::host_calls::signature_types;
use super::code::methods::declare_method;
use super::context::{Context, Env};
use super::names::{define, is_free, redefine};
use super::scopes::{Meaning, ScopeId, Symbol};
use super::structure::instances::{Instance, instances};
use crate::analysis::DefinitionKind;
use crate::depth::Bounded;
use crate::{Diagnostic, Span};
use identities::element_inside;
use initialisers::Initialiser;
use lists::refuse_list;

/// Where declarations go.
#[derive(Clone)]
pub struct Destination<'a> {
    /// The state that starts the variables.
    pub owner: StateId,
    /// Takes all names but those of private variables, which go to the current scope.
    pub scope: ScopeId,
    /// What the variables' keys start with.
    pub key: Key,
    /// Whom saves take them to belong to, and what their names there start with.
    pub identity: Identity,
    /// What the host's names for them start with, if it sees them.
    pub exposed: Option<String>,
    pub formals: Formals<'a>,
}

impl Destination<'_> {
    /// For the variables of a state itself. Their keys have `infix` between the state's and their names.
    pub fn of_state(owner: StateId, scope: ScopeId, infix: String) -> Self {
        let (key, identity) = (Key(owner, infix), Identity::new(Owner::State(owner), ""));
        Self { owner, scope, key, identity, exposed: None, formals: Formals::Local }
    }

    pub fn is_host(&self) -> bool {
        matches!(self.formals, Formals::Host)
    }
}

/// What `input` and `output` mean.
#[derive(Clone)]
pub enum Formals<'a> {
    /// Nothing.
    Local,
    /// The host writes and reads them.
    Host,
    /// They stand for these, which were bound at these places.
    Bound(Rc<FxHashMap<&'a str, (Meaning<'a>, Span)>>),
    /// They belong to this outer state, whose equations feed and read them.
    Fed(StateId),
}

/// What has to wait until all names are declared.
#[derive(Default)]
pub struct Pending<'a> {
    pub initialisers: Vec<Initialiser<'a>>,
    pub instances: Vec<Instance<'a>>,
    /// The inputs, in order.
    pub inputs: Vec<Meaning<'a>>,
}

/// One name of a declaration.
#[derive(Clone, Copy)]
pub struct Declared<'a> {
    pub member: Option<&'a Member>,
    pub declaration: &'a Declaration,
    pub variable: &'a ast::Variable,
}

impl<'a> Declared<'a> {
    fn annotations(self) -> impl Iterator<Item = &'a ast::Annotation> {
        self.variable.annotations.iter().chain(self.member.into_iter().flat_map(|member| &member.annotations))
    }

    pub fn annotation(self, name: &str) -> Option<&'a ast::Annotation> {
        self.annotations().find(|annotation| annotation.is(name))
    }

    pub fn former_names(self) -> Vec<String> {
        ast::former_names(self.annotations())
    }

    pub fn is_formal(self) -> bool {
        self.declaration.modifiers.input || self.declaration.modifiers.output
    }

    pub fn name(self) -> &'a Name {
        &self.variable.name
    }

    pub fn kind(self) -> DefinitionKind {
        match self.declaration.modifiers {
            ast::Modifiers { signal: true, .. } => DefinitionKind::Signal,
            ast::Modifiers { constant: true, .. } => DefinitionKind::Constant,
            _ => DefinitionKind::Variable,
        }
    }
}

/// Each name of each variable declaration.
pub fn each_declared(members: &[Member]) -> impl Iterator<Item = Declared<'_>> {
    members.iter().flat_map(|member| {
        let declaration = if let MemberKind::Variables(declaration) = &member.kind { Some(declaration) } else { None };
        declaration.into_iter().flat_map(move |declaration| {
            declaration.variables.iter().map(move |variable| Declared { member: Some(member), declaration, variable })
        })
    })
}

/// Types and functions come first and instances last, so that the order of the text matters least.
pub fn declare<'a>(
    cx: &mut Context<'a>,
    env: Env,
    members: &'a [Member],
    into: &Destination<'a>,
    pending: &mut Pending<'a>,
) {
    members.iter().for_each(|member| declare_type_or_function(cx, env, member, into.scope));
    let mut of_charts = Vec::new();
    for member in members {
        if let MemberKind::Record { name, instances, .. } = &member.kind {
            name.iter().for_each(|name| cx.recorder.define(&name.text, name.span, DefinitionKind::Record, None));
            for variable in instances {
                refuse_list(cx, variable, "records");
                cx.recorder.saved(variable.name.span);
                let meaning = records(cx, env, member, variable, into, pending);
                define_member(cx, env, Some(member), (&variable.name, DefinitionKind::Record), meaning, into);
            }
        }
        for declared in each_declared(std::slice::from_ref(member)) {
            match types::chart_type(cx, env, declared.declaration) {
                Some(chart) => of_charts.push((declared, chart)),
                None => variables::declare(cx, env, declared, into, pending),
            }
        }
    }
    for (declared, chart) in of_charts {
        refuse_list(cx, declared.variable, "charts");
        cx.recorder.saved(declared.name().span);
        let meaning = instances(cx, env, declared, chart, into, pending);
        define_member(cx, env, declared.member, (declared.name(), DefinitionKind::Record), meaning, into);
    }
    for member in members {
        if let MemberKind::Signature(signature) = &member.kind {
            signature_types(cx, env, signature);
        }
    }
}

pub fn declare_type_or_function<'a>(cx: &mut Context<'a>, env: Env, member: &'a Member, scope: ScopeId) {
    match &member.kind {
        MemberKind::Enumeration { name, values, former_names } => {
            let meaning = types::declare_enumeration(cx, env, member.extent, name, values, former_names);
            define(cx, scope, name, DefinitionKind::Enumeration, meaning);
        }
        MemberKind::Extern { host_name, names } => {
            names.iter().for_each(|name| define(cx, scope, name, DefinitionKind::Function, Meaning::Extern(host_name)));
        }
        MemberKind::Signature(signature) => {
            define(cx, scope, &signature.name, DefinitionKind::Function, Meaning::Signature(signature, env.scope));
            cx.recorder.share(format_args!("function {}", signature.name.text), signature.name.span);
            for Name { text, span } in signature.parameters.iter().map(|parameter| &parameter.name) {
                cx.recorder.define(text, *span, DefinitionKind::Parameter, None);
                cx.recorder.share(format_args!("parameter {} {text}", signature.name.text), *span);
            }
        }
        MemberKind::Method { signature, is_override, body } => {
            declare_method(cx, env, (signature, body), member.extent, *is_override, scope);
        }
        MemberKind::Variables(_) | MemberKind::Record { .. } => {}
    }
}

fn define_member<'a>(
    cx: &mut Context<'a>,
    env: Env,
    member: Option<&Member>,
    (name, kind): (&'a Name, DefinitionKind),
    meaning: Option<Meaning<'a>>,
    into: &Destination,
) {
    let (is_private, is_protected) = member.map_or((false, false), |member| (member.is_private, member.is_protected));
    let scope = if is_private { env.scope } else { into.scope };
    if is_free(cx, scope, name) {
        let (meaning, is_public) = (meaning.unwrap_or(Meaning::Broken), !is_private && !is_protected);
        redefine(cx, scope, name, kind, Symbol { meaning, span: name.span, is_public });
    }
}

fn records<'a>(
    cx: &mut Context<'a>,
    env: Env,
    record: &'a Member,
    variable: &'a ast::Variable,
    into: &Destination<'a>,
    pending: &mut Pending<'a>,
) -> Option<Meaning<'a>> {
    let MemberKind::Record { members, .. } = &record.kind else { return None };
    if let Some(initial) = &variable.initial {
        let diagnostic = Diagnostic::error("type", "a record has no initialiser of its own", initial.span);
        return cx.fail(diagnostic.help("give its members their start values"));
    }
    let former_names = ast::former_names(variable.annotations.iter().chain(&record.annotations));
    let shape = types::shape(cx, env, variable)?;
    each_element(cx, &variable.name.text, &shape, variable.name.span, &mut |cx, name| {
        let inside = Destination {
            owner: into.owner,
            scope: cx.inner_scope(env.scope, record.extent),
            key: into.key.followed_by(&format!("{name}.")),
            identity: element_inside(&into.identity, name, &former_names),
            exposed: into.exposed.as_ref().map(|outer| format!("{outer}{name}.")),
            formals: if into.is_host() { Formals::Host } else { Formals::Local },
        };
        let inputs = pending.inputs.len();
        declare(cx, env.within(inside.scope), members, &inside, pending);
        pending.inputs.truncate(inputs);
        Some(Meaning::Record(inside.scope, [].into()))
    })
}

/// Makes one thing, or an array of them with names such as `name[2]`.
pub fn each_element<'a>(
    cx: &mut Context<'a>,
    name: &str,
    shape: &[u32],
    span: Span,
    make: &mut dyn FnMut(&mut Context<'a>, &str) -> Option<Meaning<'a>>,
) -> Option<Meaning<'a>> {
    cx.spend(name.len() >> 3);
    let Some((length, inner)) = shape.split_first() else { return cx.nested(span, |cx| make(cx, name)) };
    let elements = (0..*length).map(|at| each_element(cx, &format!("{name}[{at}]"), inner, span, make));
    elements.collect::<Option<_>>().map(Meaning::Elements)
}
