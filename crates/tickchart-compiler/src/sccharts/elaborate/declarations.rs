//! Gives each declaration its meaning.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tickchart_program::{Identity, Owner, Role, StateId, ValueType, VariableKind};

use super::initialisers::Initialiser;
use super::instances::Instance;
use super::interface::Exposure;
use super::scope::{Meaning, Method, ScopeId, Symbol};
use super::variables::{Variable, VariableId};
use super::{Code, Elaborator};
use crate::sccharts::syntax::ast::{self, Declaration, Member, MemberKind, Name, Type};
use crate::{Diagnostic, Span};

/// Where declarations go.
#[derive(Clone)]
pub struct Declaring<'a> {
    /// The state that starts the variables.
    pub owner: StateId,
    /// Takes all names but those of private variables, which go to the current scope.
    pub scope: ScopeId,
    /// What the variables' keys start with.
    pub key: String,
    /// Whom saves take them to belong to, and what their names there start with.
    pub identity: Identity,
    /// What the host's names for them start with, if it sees them.
    pub exposed: Option<String>,
    pub formals: Formals<'a>,
}

/// The most former names that a record's and its members' own multiply to.
const FORMER_NAMES: usize = 64;

/// The identity of `name` inside `outer`, each under all the names that it has had.
pub fn inside(outer: &Identity, name: &str, former_names: &[String]) -> Identity {
    let (dot, all) =
        (if outer.name.is_empty() { "" } else { "." }, || [&outer.name].into_iter().chain(&outer.former_names));
    let own = [name].into_iter().chain(former_names.iter().map(String::as_str));
    let joined = own.flat_map(|own| all().map(move |outer| format!("{outer}{dot}{own}")));
    let mut former_names: Vec<String> = joined.take(FORMER_NAMES + 1).collect();
    Identity { name: former_names.remove(0), former_names, ..outer.clone() }
}

/// The former names of an element such as `slots[2]`, from those of its array. A `name` without indices keeps them.
pub fn of_element(name: &str, former_names: &[String]) -> Vec<String> {
    let indices = &name[name.find('[').unwrap_or(name.len())..];
    former_names.iter().map(|former| format!("{former}{indices}")).collect()
}

/// Like [`inside`], for the element `name` of an array of records, or for a single one.
pub fn element_inside(outer: &Identity, name: &str, former_names: &[String]) -> Identity {
    inside(outer, name, &of_element(name, former_names))
}

impl Declaring<'_> {
    /// For the variables of a state itself.
    pub fn of_state(owner: StateId, scope: ScopeId, key: String) -> Self {
        let identity = Identity::new(Owner::State(owner), "");
        Self { owner, scope, key, identity, exposed: None, formals: Formals::Local }
    }

    /// A variable without registers.
    pub fn variable(&self, declared: Declared<'_>, ty: ValueType, role: Role) -> Variable {
        let name = declared.name();
        let variable = Variable::new(&name.text, format!("{}{}", self.key, name.text), name.span, ty, role, self.owner);
        let identity = inside(&self.identity, &name.text, &declared.former_names());
        Variable { identity: Identity { quantity: variable.identity.quantity, ..identity }, ..variable }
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
    pub fn annotation(self, name: &str) -> Option<&'a ast::Annotation> {
        let shared = self.member.iter().flat_map(|member| &member.annotations);
        self.variable.annotations.iter().chain(shared).find(|annotation| annotation.is(name))
    }

    pub fn former_names(self) -> Vec<String> {
        let shared = self.member.iter().flat_map(|member| &member.annotations);
        ast::former_names(self.variable.annotations.iter().chain(shared))
    }

    pub fn is_formal(self) -> bool {
        self.declaration.modifiers.input || self.declaration.modifiers.output
    }

    pub fn name(self) -> &'a Name {
        &self.variable.name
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

impl<'a> Elaborator<'a> {
    /// Types and functions come first and instances last, so that the order of the text matters least.
    pub(super) fn declare(&mut self, members: &'a [Member], into: &Declaring<'a>, pending: &mut Pending<'a>) {
        self.declare_types_and_functions(members, into.scope);
        let mut instances = Vec::new();
        for member in members {
            if let MemberKind::Record { members, instances } = &member.kind {
                for variable in instances {
                    let former_names = ast::former_names(variable.annotations.iter().chain(&member.annotations));
                    let records = self.records(members, variable, &former_names, into, pending);
                    self.define_member(Some(member), &variable.name, records, into);
                }
            }
            for declared in each_declared(std::slice::from_ref(member)) {
                match self.chart_type(declared.declaration) {
                    Some(chart) => instances.push((declared, chart)),
                    None => self.declare_one(declared, into, pending),
                }
            }
        }
        for (declared, chart) in instances {
            let meaning = self.instances(declared, chart, into, pending);
            self.define_member(declared.member, declared.name(), meaning, into);
        }
        for member in members {
            if let MemberKind::Signature(signature) = &member.kind {
                self.signature_types(signature);
            }
        }
    }

    pub(super) fn declare_types_and_functions(&mut self, members: &'a [Member], scope: ScopeId) {
        for member in members {
            match &member.kind {
                MemberKind::Enumeration { name, values, former_names } => {
                    let id = self.declare_enumeration(name, values);
                    self.builder.spend(former_names.len());
                    let known = &mut self.outline().enumerations[id.index()].former_names;
                    known.extend(former_names.iter().cloned());
                    known.sort_unstable();
                    known.dedup();
                    self.define(scope, name, Meaning::Enumeration(id));
                }
                MemberKind::Extern { host_name, names } => {
                    names.iter().for_each(|name| self.define(scope, name, Meaning::Extern(host_name)));
                }
                MemberKind::Signature(signature) => {
                    self.define(scope, &signature.name, Meaning::Signature(signature, self.scope))
                }
                MemberKind::Method { signature, is_override, body } => {
                    self.declare_method(
                        Method { signature, body, scope: self.scope, overridden: None },
                        *is_override,
                        scope,
                    );
                }
                MemberKind::Variables(_) | MemberKind::Record { .. } => {}
            }
        }
    }

    fn declare_method(&mut self, mut method: Method<'a>, is_override: bool, scope: ScopeId) {
        let (name, count) = (&method.signature.name, method.signature.parameters.len());
        let mut methods = match self.own_symbol(scope, &name.text).map(|symbol| symbol.meaning.clone()) {
            Some(Meaning::Methods(methods)) => methods,
            _ if self.is_free(scope, name) => Vec::new(),
            _ => return,
        };
        let twin = methods.iter().position(|other| other.signature.parameters.len() == count);
        method.overridden = twin.map(|twin| methods.remove(twin));
        match (&method.overridden, is_override) {
            (Some(first), false) => self.report.push(
                Diagnostic::error(
                    "duplicate-name",
                    format!("there is already a method `{}` with as many parameters", name.text),
                    name.span,
                )
                .also(first.signature.name.span, "declared here")
                .help("rename it; to replace an inherited method, write `override method`"),
            ),
            (None, true) => self.report.push(
                Diagnostic::error(
                    "override",
                    format!("no method `{}` with as many parameters is inherited", name.text),
                    name.span,
                )
                .help("remove `override`, or match the base chart's method"),
            ),
            _ => {}
        }
        let method = Rc::new(method);
        self.methods.push(method.clone());
        methods.push(method);
        self.redefine(
            scope,
            &name.text,
            Symbol { meaning: Meaning::Methods(methods), span: name.span, is_public: true },
        );
    }

    fn define_member(
        &mut self,
        member: Option<&Member>,
        name: &'a Name,
        meaning: Option<Meaning<'a>>,
        into: &Declaring,
    ) {
        let (is_private, is_protected) =
            member.map_or((false, false), |member| (member.is_private, member.is_protected));
        let scope = if is_private { self.scope } else { into.scope };
        if self.is_free(scope, name) {
            let meaning = meaning.unwrap_or(Meaning::Broken);
            self.redefine(
                scope,
                &name.text,
                Symbol { meaning, span: name.span, is_public: !is_private && !is_protected },
            );
        }
    }

    fn records(
        &mut self,
        members: &'a [Member],
        variable: &'a ast::Variable,
        former_names: &[String],
        into: &Declaring<'a>,
        pending: &mut Pending<'a>,
    ) -> Option<Meaning<'a>> {
        if let Some(initial) = &variable.initial {
            let diagnostic = Diagnostic::error("type", "a record has no initialiser of its own", initial.span);
            return self.fail(diagnostic.help("give its members their start values"));
        }
        let shape = self.shape(variable)?;
        self.each_element(&variable.name.text, &shape, variable.name.span, &mut |this, name| {
            let scope = this.inner_scope(this.scope);
            let formals = if matches!(into.formals, Formals::Host) { Formals::Host } else { Formals::Local };
            let exposed = into.exposed.as_ref().map(|outer| format!("{outer}{name}."));
            let (key, identity) = (format!("{}{name}.", into.key), element_inside(&into.identity, name, former_names));
            let inside = Declaring { owner: into.owner, scope, key, identity, exposed, formals };
            let inputs = pending.inputs.len();
            this.in_scope(scope, |this| this.declare(members, &inside, pending));
            pending.inputs.truncate(inputs);
            Some(Meaning::Record(scope, [].into()))
        })
    }

    /// Makes one thing, or an array of them with names such as `name[2]`.
    pub(super) fn each_element(
        &mut self,
        name: &str,
        shape: &[u32],
        span: Span,
        make: &mut dyn FnMut(&mut Self, &str) -> Option<Meaning<'a>>,
    ) -> Option<Meaning<'a>> {
        self.builder.spend(name.len() >> 3);
        let Some((length, inner)) = shape.split_first() else { return self.nested(span, |this| make(this, name)) };
        let elements = (0..*length).map(|at| self.each_element(&format!("{name}[{at}]"), inner, span, make));
        elements.collect::<Option<_>>().map(Meaning::Elements)
    }

    pub(super) fn declare_one(&mut self, declared: Declared<'a>, into: &Declaring<'a>, pending: &mut Pending<'a>) {
        let is_free = self.own_symbol(self.scope, &declared.name().text).is_none();
        let meaning = self
            .proceed(declared.name().span)
            .filter(|()| is_free)
            .and_then(|()| self.meaning_of(declared, into, pending));
        if declared.declaration.modifiers.input {
            pending.inputs.push(meaning.clone().unwrap_or(Meaning::Broken));
        }
        self.define_member(declared.member, declared.name(), meaning, into);
    }

    fn meaning_of(
        &mut self,
        declared: Declared<'a>,
        into: &Declaring<'a>,
        pending: &mut Pending<'a>,
    ) -> Option<Meaning<'a>> {
        let (modifiers, name) = (declared.declaration.modifiers, declared.name());
        let ty = match &declared.declaration.ty {
            Some(ty) => Some(self.value_type(ty)?),
            None => None,
        };
        self.check_extensions(declared, into)?;
        let mut initialiser =
            declared.variable.initial.as_ref().map(|value| Initialiser::new(declared, value, self.scope, into.owner));
        if let Formals::Bound(bound) = &into.formals
            && let Some((actual, span)) = bound.get(name.text.as_str()).filter(|_| declared.is_formal())
        {
            let actual = self.check_binding(declared, ty, actual.clone(), *span)?;
            pending
                .initialisers
                .extend(initialiser.filter(|_| !modifiers.input).map(|initialiser| initialiser.of(actual.clone())));
            return Some(actual);
        }
        let shape = self.shape(declared.variable)?;
        if modifiers.constant && !(modifiers.input && matches!(into.formals, Formals::Host | Formals::Fed(_))) {
            let Some((ty, value)) = ty.zip(declared.variable.initial.as_ref()) else {
                let diagnostic =
                    Diagnostic::error("not-constant", format!("the constant `{}` has no value", name.text), name.span);
                return self.fail(diagnostic.help(format!("write `{} = …`", name.text)));
            };
            return self.constant(ty, &shape, value);
        }

        let mut into = into.clone();
        match into.formals {
            _ if modifiers.global => match self.global(name) {
                Some(existing) => return Some(existing),
                None => {
                    let root = Declaring::of_state(StateId::ROOT, into.scope, String::new());
                    into = Declaring { exposed: Some(String::new()), formals: into.formals, ..root }
                }
            },
            _ if modifiers.is_static => into.owner = StateId::ROOT,
            Formals::Fed(outer) if declared.is_formal() => into.owner = outer,
            _ => {}
        }
        let id = match ty {
            Some(ty) if !modifiers.signal => self.declare_variable(declared, ty, shape, &into)?,
            _ => self.declare_signal(declared, ty, shape, &into)?,
        };
        if modifiers.global {
            self.globals.insert(&name.text, id);
        }
        // As with a bound output, a fed one is started again each time that its chart is.
        let restarts = matches!(into.formals, Formals::Fed(_)) && modifiers.output && !modifiers.input;
        match &mut initialiser {
            Some(initialiser) if !restarts => initialiser.own(id, into.owner, matches!(into.formals, Formals::Host)),
            _ if !modifiers.signal => self.zero_on_entry(id),
            _ => {}
        }
        pending.initialisers.extend(initialiser.map(|initialiser| initialiser.of(Meaning::Place(id.into()))));
        Some(Meaning::Place(id.into()))
    }

    /// The root's variable that a `global` declaration merges with.
    fn global(&self, name: &Name) -> Option<Meaning<'a>> {
        let in_root = self.own_symbol(ScopeId::ROOT, &name.text).map(|symbol| symbol.meaning.clone());
        in_root.or_else(|| self.globals.get(name.text.as_str()).map(|id| Meaning::Place((*id).into())))
    }

    fn declare_variable(
        &mut self,
        declared: Declared<'a>,
        ty: ValueType,
        shape: Vec<u32>,
        into: &Declaring,
    ) -> Option<VariableId> {
        let (modifiers, name) = (declared.declaration.modifiers, declared.name());
        let is_host = matches!(into.formals, Formals::Host);
        let (role, kind) = match declared.declaration.ty {
            Some(Type::Clock) => (Role::Clock, VariableKind::Clock),
            _ if is_host && declared.annotation("Param").is_some() => (Role::Parameter, VariableKind::Parameter),
            _ => (Role::Data, VariableKind::Data),
        };
        let id = self.add_variable(Variable { shape, ..into.variable(declared, ty, role) });
        if role == Role::Clock {
            self.declare_clock(id, declared)?;
        }
        let range = self.parameter_range(declared, ty);
        if let Some(prefix) = &into.exposed {
            let inbox = Some(id).filter(|_| is_host && modifiers.input);
            let exposure = Exposure { inbox, range, ..Exposure::of(declared, kind, is_host) };
            self.expose(id, format!("{prefix}{}", name.text), exposure);
        }
        Some(id)
    }

    /// The variables of a method or a block.
    pub(super) fn declare_locals(&mut self, declaration: &'a Declaration, code: &mut Code) {
        let modifiers = declaration.modifiers;
        let key = format!("{}:", self.state(self.site.state).key);
        let into = Declaring::of_state(self.site.state, self.scope, key);
        for variable in &declaration.variables {
            let declared = Declared { member: None, declaration, variable };
            let meaning = match &declaration.ty {
                _ if modifiers.constant => self.meaning_of(declared, &into, &mut Pending::default()),
                Some(ty)
                    if !(modifiers.signal || modifiers.is_static || modifiers.global || matches!(ty, Type::Clock)) =>
                {
                    self.declare_local(variable, ty, code)
                }
                _ => self.fail(
                    Diagnostic::error(
                        "misplaced",
                        "a block can only declare plain variables and constants",
                        declaration.span,
                    )
                    .help("declare it in a state, where it lasts from tick to tick"),
                ),
            };
            self.define_member(None, &variable.name, meaning, &into);
        }
    }

    fn declare_local(&mut self, variable: &'a ast::Variable, ty: &Type, code: &mut Code) -> Option<Meaning<'a>> {
        let (ty, shape) = (self.value_type(ty)?, self.shape(variable)?);
        let id = self.local(&variable.name, ty, shape);
        let zero = self.copy_all(id, None);
        code.push(self.flow.private(zero));
        if let Some(value) = &variable.initial {
            self.assign(
                Meaning::Place(id.into()),
                super::assignments::Assignment::initialiser(variable.name.span),
                value,
                code,
            );
        }
        Some(Meaning::Place(id.into()))
    }
}
