//! The analysis of `.behavior` scripts. A function here that returns `None` has reported an error.

mod expressions;
pub mod script;
mod statements;
mod variables;

use rustc_hash::FxHashMap;
use script::{Behavior, Declaration, ExprKind, Script};
use tickchart_program::FileId;
use tickchart_syntax::behavior::{self as syntax, first_word};
use tickchart_syntax::{Kind, Node, View};
use variables::Variables;

use super::{DefinitionKind, LostNames, Recorder, ScopeId, report_syntax_errors, span};
use crate::draft::{Access, brief};
use crate::report::Report;
use crate::{Diagnostic, Sources, Span};

struct Context<'a> {
    file: FileId,
    report: &'a mut Report,
    recorder: &'a mut Recorder,
    lost_names: LostNames,
    variables: Variables,
    /// Each behavior's name with its span, and the position of the first with each name.
    behaviors: Vec<(String, Span)>,
    positions: FxHashMap<String, usize>,
}

impl Context<'_> {
    fn span<'t>(&self, view: impl View<'t>) -> Span {
        span(self.file, view.range())
    }

    fn fail<T>(&mut self, diagnostic: Diagnostic) -> Option<T> {
        self.report.push(diagnostic);
        None
    }
}

fn twice(name: &str, span: Span, first: Span) -> Diagnostic {
    Diagnostic::error("duplicate-name", format!("`{}` is declared twice", brief(name)), span)
        .also(first, "the first is here")
        .help("rename one of them")
}

/// `None` if the script has an error.
pub fn check(file: FileId, sources: &Sources, report: &mut Report, recorder: &mut Recorder) -> Option<Script> {
    let (text, tree) = (sources.text(file), syntax::parse(sources.text(file)));
    report_syntax_errors(file, &tree, report);
    let root = syntax::File::cast(tree.root()).filter(|_| !tree.is_cut_short())?;
    let (lost_names, variables, behaviors, positions) = Default::default();
    let cx = &mut Context { file, report, recorder, lost_names, variables, behaviors, positions };
    if !tree.errors().is_empty() {
        collect_lost_names(root.node(), text, &mut cx.lost_names);
    }
    let scope = cx.recorder.scope(cx.span(root), None);
    for behavior in root.behaviors() {
        declare_behavior(cx, behavior, scope)?;
    }
    if cx.behaviors.is_empty() && !cx.report.has_errors() {
        let error = Diagnostic::error("initial-state", "the file has no behavior", Span::new(file, 0..0));
        return cx.fail(error.help("write one like `behavior Wait begin sequence idle 1 end`"));
    }
    let globals = globals(cx, root, scope);
    let behaviors = root.behaviors().filter_map(|written| behavior(cx, written, scope)).collect();
    let variables = std::mem::take(&mut cx.variables.all);
    (!cx.report.has_errors()).then_some(Script { variables, globals, behaviors })
}

fn collect_lost_names(node: Node, text: &str, names: &mut LostNames) {
    match node.kind() {
        Kind::Error => names.add(&text[node.range()]),
        _ => node.children().for_each(|child| collect_lost_names(child, text, names)),
    }
}

fn declare_behavior(cx: &mut Context, behavior: syntax::Behavior, scope: Option<ScopeId>) -> Option<()> {
    let (name, span) = (behavior.name()?.text(), cx.span(behavior.name()?));
    let first = *cx.positions.entry(name.clone()).or_insert(cx.behaviors.len());
    if let Some((_, first)) = cx.behaviors.get(first) {
        cx.report.push(twice(&name, span, *first));
    }
    cx.recorder.define(&name, span, DefinitionKind::State, scope);
    cx.recorder.saved(span);
    cx.behaviors.push((name, span));
    let declarations = behavior.sections().flat_map(syntax::Section::declarations);
    for name in declarations.flat_map(syntax::Declaration::variables).filter_map(syntax::Variable::name) {
        let span = cx.span(name);
        cx.variables.locals_anywhere.entry(name.text()).or_insert(span);
    }
    Some(())
}

fn globals(cx: &mut Context, root: syntax::File, scope: Option<ScopeId>) -> Vec<Declaration> {
    let mut declared = Vec::new();
    for declaration in root.declarations() {
        let is_input = first_word(declaration).is_some_and(|word| word.text.eq_ignore_ascii_case("input"));
        for (written, ty) in variables::with_types(declaration) {
            let access = Some(if is_input { Access::Input } else { Access::Output });
            declared.extend(variables::declare(cx, written, ty, access, scope).map(|variable| (variable, written, ty)));
        }
    }
    let start = |(variable, written, ty): (_, syntax::Variable, _)| {
        let value = written.value().and_then(|value| expressions::converted(cx, value, ty));
        if let Some(value) = value.as_ref().filter(|value| value.any(|part| matches!(part, ExprKind::Read(_)))) {
            let error =
                Diagnostic::error("not-constant", "an input or an output must start with a constant", value.span);
            cx.report.push(error.help("use `set` at the start of a sequence"));
        }
        Declaration { variable, value }
    };
    declared.into_iter().map(start).collect()
}

fn behavior(cx: &mut Context, written: syntax::Behavior, outer: Option<ScopeId>) -> Option<Behavior> {
    let (scope, mut variables) = (cx.recorder.scope(cx.span(written), outer), Vec::new());
    cx.variables.locals = FxHashMap::default();
    for (variable, ty) in written.sections().flat_map(syntax::Section::declarations).flat_map(variables::with_types) {
        let value = variable.value().and_then(|value| expressions::converted(cx, value, ty));
        variables
            .extend(variables::declare(cx, variable, ty, None, scope).map(|variable| Declaration { variable, value }));
    }
    section(cx, written, "variable");
    let [transition, sequence] = ["transition", "sequence"].map(|word| {
        let written = section(cx, written, word)?.statements();
        Some(statements::statements(cx, written, word == "sequence"))
    });
    Some(Behavior {
        name: written.name()?.text(),
        span: cx.span(written.name()?),
        former_names: written.former_names().map(syntax::FormerName::text).collect(),
        variables,
        transition: transition.unwrap_or_default(),
        sequence,
        end: span(cx.file, written.last_word()?.range()),
    })
}

/// The section that starts with `word`, if there is one. A second is an error.
fn section<'t>(cx: &mut Context, behavior: syntax::Behavior<'t>, word: &str) -> Option<syntax::Section<'t>> {
    let heads = behavior.sections().filter_map(|section| Some((section, first_word(section)?)));
    let mut sections = heads.filter(|(_, head)| head.text.eq_ignore_ascii_case(word));
    let (first, head) = sections.next()?;
    for (_, other) in sections {
        let error = Diagnostic::error(
            "duplicate-name",
            format!("this behavior has two `{word}` sections"),
            span(cx.file, other.range()),
        );
        cx.report.push(error.also(span(cx.file, head.range()), "the first is here").help("join them"));
    }
    Some(first)
}
