//! Declarations.

use std::sync::Arc;

use tickchart_syntax::sctx::{self, Declared};
use tickchart_syntax::{Kind, View};

use super::charts::bindings;
use super::code::{block, expression, indices};
use super::{Reader, optional};
use crate::Diagnostic;
use crate::analysis::sccharts::ast::*;

/// One that stands outside the charts.
pub fn file_member(r: &mut Reader, written: Declared) -> Option<Member> {
    let member = member(r, written);
    // They are not the next chart's.
    r.annotations.clear();
    if let Some(MemberKind::Variables(Declaration { modifiers, span, .. })) = member.as_ref().map(|it| &it.kind)
        && (modifiers.input || modifiers.output || modifiers.signal || modifiers.global || modifiers.is_static)
    {
        let diagnostic = Diagnostic::error("misplaced", "only a plain `const` can stand outside a chart", *span);
        return r.fail(diagnostic.help("move it into the chart, or write `const int LIVES = 3`"));
    }
    member
}

pub fn member(r: &mut Reader, written: Declared) -> Option<Member> {
    let (node, annotations) = (written.node(), r.annotations(written.annotations()));
    let kind = match written {
        Declared::Declaration(written) => MemberKind::Variables(declaration(r, written)?),
        Declared::Enumeration(written) => enumeration(r, written)?,
        Declared::Record(record) => {
            let (name, members) = (r.name(record.name()), members(r, record.body()?));
            MemberKind::Record { name, members, instances: variables(r, record.instances())? }
        }
        Declared::Extern(written) => {
            let names = variables(r, written.names())?.into_iter().map(|variable| variable.name).collect();
            MemberKind::Extern { host_name: written.host_name()?, names }
        }
        Declared::Function(function) if node.has("extern") => MemberKind::Signature(signature(r, function)?),
        Declared::Function(function) => MemberKind::Method {
            signature: signature(r, function)?,
            is_override: node.has("override"),
            body: block(r, function.body(), node.range()),
        },
    };
    match &kind {
        MemberKind::Variables(Declaration { variables, .. }) | MemberKind::Record { instances: variables, .. } => {
            if let ([_, _, ..], Some(was)) = (&variables[..], annotations.iter().find(|it| it.is("Was"))) {
                let diagnostic = Diagnostic::error("was", "this `@Was` stands before several names", was.name.span);
                r.report
                    .push(diagnostic.help("put it before the one that it is for: `int hits, @Was \"wolves\" kills`"));
            }
        }
        // Saves know only an enum's values, so its own name can change freely.
        MemberKind::Enumeration { .. } => {}
        _ => r.refuse_former_names(&annotations),
    }
    let (is_private, is_protected) = (node.has("private"), node.has("protected"));
    Some(Member { extent: r.span(node.range()), annotations, doc: r.docs.of(node), is_private, is_protected, kind })
}

fn members(r: &mut Reader, body: sctx::Body) -> Vec<Member> {
    let mut members = Vec::new();
    for node in body.node().children() {
        match Declared::cast(node).and_then(|written| member(r, written)) {
            Some(member) => members.push(member),
            None => r.lose(node.range()),
        }
    }
    members
}

fn enumeration(r: &mut Reader, written: sctx::Enumeration) -> Option<MemberKind> {
    let (name, mut values, mut formers) = (r.name(written.name())?, Vec::new(), Vec::new());
    r.references.push(name.text.clone());
    for (position, value) in (0..).zip(written.values()) {
        formers.extend(former_names(&r.annotations(value.annotations())).into_iter().map(|name| (position, name)));
        values.push(r.name(value.name())?);
    }
    Some(MemberKind::Enumeration { name, values, former_names: formers })
}

fn signature(r: &mut Reader, function: sctx::Function) -> Option<Signature> {
    let result = optional(function.result(), |written| ty(r, written))?;
    let (is_task, name) = (function.node().has("task"), r.name(function.name())?);
    Some(Signature { is_task, result, name, parameters: parameters(r, function.parameters())? })
}

/// In `(int a, b)` both are ints.
fn parameters<'t>(r: &mut Reader, written: impl Iterator<Item = sctx::Parameter<'t>>) -> Option<Vec<Parameter>> {
    let mut last: Option<Arc<Type>> = None;
    let read = |parameter: sctx::Parameter| {
        let former_names = former_names(&r.annotations(parameter.annotations()));
        last = optional(parameter.ty(), |written| ty(r, written))?.map(Arc::new).or(last.take());
        let (name, is_array) = (r.name(parameter.name())?, !indices(r, parameter.dimensions())?.is_empty());
        Some(Parameter { former_names, ty: last.clone()?, name, is_array, combiner: combiner(r, parameter.combiner()) })
    };
    written.map(read).collect()
}

fn ty(r: &mut Reader, written: sctx::Type) -> Option<Type> {
    let Some(word) = written.word() else {
        let mut names = written.names();
        let first = r.name(names.next())?;
        r.references.push(first.text.clone());
        return Some(match r.name(names.next()) {
            Some(second) => Type::Named(Some(first), second),
            None => Type::Named(None, first),
        });
    };
    Some(match word.text {
        _ if word.kind == Kind::String => {
            Type::Host(Name { text: sctx::unescape(word.text), span: r.span(word.range()) })
        }
        "bool" => Type::Bool,
        "int" => Type::Int,
        "float" => Type::Float,
        "string" => Type::String,
        _ => Type::Clock,
    })
}

pub fn declaration(r: &mut Reader, written: sctx::Declaration) -> Option<Declaration> {
    let head = written.head()?;
    let (span, modifiers) = (r.span(head.range()), head.modifiers());
    if modifiers.delayed && !modifiers.signal {
        let diagnostic = Diagnostic::error("delayed-signal", "only a signal can be delayed", span);
        r.report.push(diagnostic.help("for a variable's value in the previous tick, read `pre(x)`"));
    }
    let ty = optional(head.ty(), |written| ty(r, written))?;
    Some(Declaration { span, modifiers, ty, variables: variables(r, written.variables())? })
}

fn variables<'t>(r: &mut Reader, written: impl Iterator<Item = sctx::Variable<'t>>) -> Option<Vec<Variable>> {
    let read = |variable: sctx::Variable| {
        Some(Variable {
            annotations: r.annotations(variable.annotations()),
            name: r.name(variable.name())?,
            dimensions: indices(r, variable.dimensions())?,
            is_list: variable.dimensions().any(|dimension| dimension.node().has("max")),
            parameters: parameters(r, variable.parameters())?,
            bindings: bindings(r, variable.bindings())?,
            initial: optional(variable.initialiser(), |initialiser| expression(r, initialiser.value()?))?,
            combiner: combiner(r, variable.combiner()),
        })
    };
    written.map(read).collect()
}

fn combiner(r: &Reader, written: Option<sctx::Combiner>) -> Option<Combiner> {
    Some(Combiner { op: written?.operator()?, span: r.span(written?.range()) })
}
