//! The errors and warnings of one file.

use rustc_hash::FxHashSet;
use tickchart_compiler::analysis::{Analysis, DefinitionKind};
use tickchart_compiler::{Compilation, Severity, import_path};
use tickchart_syntax::{Kind, Node, TextRange, View, sctx};

use crate::change::range_of;
use crate::files::file_name;
use crate::syntax::enclosing;
use crate::{Edit, Language, Place, Workspace};

/// An error or a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Which of the two.
    pub severity: Severity,
    /// The kind of mistake, such as `unknown-name`.
    pub code: &'static str,
    /// What is wrong, in one line.
    pub message: String,
    /// Where, in the file that was asked about.
    pub range: TextRange,
    /// What to do about it.
    pub help: Vec<String>,
    /// The other places that matter, each with a remark.
    pub related: Vec<(Place, String)>,
    pub(crate) suggestion: Option<String>,
    pub(crate) rewrites: Vec<Edit>,
    /// Whether the mistake lies just behind the range.
    pub(crate) is_unfinished: bool,
}

/// What is wrong with a file, in source order.
///
/// Bindings decide much of what a referenced chart means. So if another file of the project uses this one's first chart,
/// the mistakes are those that show in that use.
pub fn diagnostics(workspace: &Workspace, path: &str) -> Vec<Diagnostic> {
    let Some(own) = workspace.compilation(path) else { return Vec::new() };
    let mut found: Vec<Diagnostic> = own.diagnostics.iter().filter_map(|it| seen_from(path, it, &own)).collect();
    let users = users(workspace, path);
    if !users.is_empty() {
        let needs_no_user = ["syntax", "reserved-word", "import", "unknown-name", "unknown-state", "unknown-member"];
        found.retain(|diagnostic| needs_no_user.contains(&diagnostic.code));
    }
    for user in users.iter().filter_map(|user| workspace.compilation(user)) {
        let here = user.diagnostics.iter().filter(|it| user.sources.path(it.span().file()) == path);
        found.extend(here.filter_map(|it| seen_from(path, it, &user)));
    }
    found.extend(broken_imports(workspace, path, &own).filter(|_| users.is_empty()));
    if let Some(tree) = workspace.document(path).as_ref().and_then(|document| document.tree()) {
        found.iter_mut().filter(|it| it.code == "syntax").for_each(|it| blame_unfinished_line(it, tree.root()));
    }
    let mut seen = FxHashSet::default();
    found.retain(|diagnostic| seen.insert((diagnostic.code, diagnostic.range)));
    found.sort_by_key(|diagnostic| diagnostic.range.start());
    found
}

/// The parser only notices an unfinished line at the next word. If that begins something sound, the line is to blame.
fn blame_unfinished_line(diagnostic: &mut Diagnostic, root: Node) {
    let broken = |range| enclosing(root, range, Kind::Error).map(Node::range);
    if let [(end, _)] = &diagnostic.related[..]
        && end.range.end() <= diagnostic.range.start()
        && broken(end.range).is_some_and(|line| line.end() == end.range.end())
    {
        (diagnostic.range, diagnostic.is_unfinished) = (end.range, true);
        diagnostic.related.clear();
        diagnostic.message = diagnostic.message.split(", found").next().unwrap_or_default().to_owned() + " after this";
    }
}

/// The main files whose charts use the first chart of `path`.
fn users(workspace: &Workspace, path: &str) -> Vec<String> {
    if Language::of(path) != Some(Language::Sctx) {
        return Vec::new();
    }
    let is_user = |importer: &String| workspace.analysis(importer).is_some_and(|it| uses_first_chart(&it, path));
    let users: Vec<String> = workspace.importers(path).into_iter().filter(is_user).collect();
    // One that is used in its turn lacks bindings of its own. Files that import their folder import each other.
    let is_outermost = |user: &&String| {
        let mut others = users.iter().filter(|other| other != user).filter_map(|other| workspace.analysis(other));
        !others.any(|other| uses_first_chart(&other, user))
    };
    users.iter().filter(is_outermost).cloned().collect()
}

fn uses_first_chart(Analysis { index, sources, .. }: &Analysis, path: &str) -> bool {
    let mut definitions = index.definitions.iter();
    let first = definitions.position(|it| it.kind == DefinitionKind::Chart && sources.path(it.span.file()) == path);
    index.references.iter().any(|reference| Some(reference.definition.0) == first)
}

/// A diagnostic at the first of its places that lies in `path`.
fn seen_from(path: &str, whole: &tickchart_compiler::Diagnostic, compilation: &Compilation) -> Option<Diagnostic> {
    let sources = &compilation.sources;
    let main = whole.labels.iter().position(|label| sources.path(label.span.file()) == path)?;
    let others = whole.labels.iter().enumerate().filter(|(at, label)| *at != main || !label.message.is_empty());
    let related = others.map(|(_, label)| {
        (Place::of(label.span, sources), if label.message.is_empty() { "here" } else { &label.message }.to_owned())
    });
    let rewrites = whole.rewrites.iter().filter(|rewrite| sources.path(rewrite.span.file()) == path);
    Some(Diagnostic {
        severity: whole.severity,
        code: whole.code,
        message: whole.message.clone(),
        range: range_of(whole.labels[main].span),
        help: whole.help.clone(),
        related: related.collect(),
        is_unfinished: false,
        suggestion: whole.suggestion().filter(|_| main == 0).map(str::to_owned),
        rewrites: rewrites.map(|rewrite| Edit::replace(range_of(rewrite.span), &rewrite.text)).collect(),
    })
}

/// An error that lies wholly in other files shows at an `import`, or else the chart would seem to be fine.
fn broken_imports(workspace: &Workspace, path: &str, own: &Compilation) -> impl Iterator<Item = Diagnostic> {
    let document = workspace.document(path);
    let file = document.as_ref().and_then(|document| sctx::File::cast(document.tree()?.root()));
    let names = file.into_iter().flat_map(sctx::File::imports).filter_map(sctx::Import::path);
    let imports: Vec<(String, TextRange)> = names.map(|name| (import_path(path, &name.text()), name.range())).collect();
    let elsewhere = own.diagnostics.iter().filter(move |it| seen_from(path, it, own).is_none());
    elsewhere.filter(|it| it.severity == Severity::Error).filter_map(move |error| {
        let place = Place::of(error.span(), &own.sources);
        let leads_there = |(import, _): &&(String, TextRange)| match import.strip_suffix('*') {
            Some(folder) => place.path.strip_prefix(folder) == Some(file_name(&place.path)),
            None => *import == place.path || workspace.importers(&place.path).contains(import),
        };
        let (_, range) = imports.iter().find(leads_there).or(imports.first())?;
        let line = own.sources.location(error.span()).line;
        Some(Diagnostic {
            severity: Severity::Error,
            code: "import",
            message: format!("`{}` has an error in line {line}: {}", file_name(&place.path), error.message),
            range: *range,
            help: Vec::new(),
            related: vec![(place, "here".to_owned())],
            is_unfinished: false,
            suggestion: None,
            rewrites: Vec::new(),
        })
    })
}
