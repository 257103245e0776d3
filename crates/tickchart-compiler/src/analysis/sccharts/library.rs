//! A file with everything that it imports and includes.

use rustc_hash::{FxHashMap, FxHashSet};
use tickchart_program::FileId;

use super::ast::{Chart, File, Name};
use super::host_text::{HostConstants, includes};
use super::read::read;
use crate::draft::{brief, suggesting};
use crate::report::Report;
use crate::resolver::{Roots, beside, import_path, normalise};
use crate::stack::on_deep_stack;
use crate::suggest::listing;
use crate::{Diagnostic, Options, Resolver, Sources, Span, decode_text, limits};

#[derive(Debug)]
pub struct Library {
    main: FileId,
    /// The name of the main chart, if the host has chosen one.
    chosen: Option<String>,
    /// The main file first.
    files: Vec<File>,
    /// The file and the position of the first chart with each name.
    by_name: FxHashMap<String, (usize, usize)>,
    /// The position of each file.
    by_id: FxHashMap<FileId, usize>,
    has_file_members: bool,
    pub constants: HostConstants,
    lacks_a_file: bool,
}

/// A file whose imports are being loaded.
struct Importer {
    path: String,
    /// Its position in the library.
    file: usize,
    /// Last first: the path, where it was asked for, and whether it was named rather than found in a folder.
    waiting: Vec<(String, Span, bool)>,
}

struct Loader<'a> {
    sources: &'a mut Sources,
    resolver: &'a mut dyn Resolver,
    report: &'a mut Report,
    library: Library,
    seen: FxHashSet<String>,
    /// The files that have been read, by path.
    files: FxHashMap<String, FileId>,
    /// The charts in each folder that has been listed.
    folders: FxHashMap<String, Vec<String>>,
    roots: Roots,
}

impl Library {
    /// The trees are as deep as the text, so the library must also be dropped on a deep stack.
    pub fn load(
        main: FileId,
        sources: &mut Sources,
        options: &Options,
        resolver: &mut dyn Resolver,
        report: &mut Report,
    ) -> Option<Self> {
        let constants = HostConstants::new(&options.defines);
        let (files, by_name, by_id) = Default::default();
        let (chosen, has_file_members, lacks_a_file) = (options.chart.clone(), false, false);
        let library = Self { main, chosen, files, by_name, by_id, has_file_members, constants, lacks_a_file };
        let seen = FxHashSet::from_iter([normalise(sources.path(main))]);
        let roots = Roots::new(sources.path(main), options.root.as_deref());
        let (files, folders) = Default::default();
        let mut loader = Loader { sources, resolver, report, library, seen, files, folders, roots };
        let mut importers = vec![loader.parse(main)?];
        while let Some(importer) = importers.last_mut() {
            match importer.waiting.pop() {
                Some((path, span, is_named)) => {
                    let file = importer.file;
                    let next = loader.import(&path, span, is_named, &importers);
                    // A file that imports its own folder finds itself, and those that import it.
                    let is_open = importers.iter().any(|importer| importer.path == path);
                    loader.library.files[file].imported.extend(loader.files.get(&path).filter(|_| !is_open));
                    importers.extend(next);
                }
                None => drop(importers.pop()),
            }
        }
        loader.library.files[0].add_chart_if_needed();
        if loader.library.files.iter().any(|file| file.has_host_text) {
            loader.read_definitions();
        }
        Some(loader.library)
    }

    pub fn is_cut_short(&self) -> bool {
        self.files.iter().any(|file| file.is_cut_short)
    }

    pub fn main_chart(&self, report: &mut Report) -> Option<&Chart> {
        if self.files[0].charts.is_empty() && !report.has_errors() {
            let diagnostic = Diagnostic::error("syntax", "this file has no chart", Span::new(self.main, 0..0));
            report.push(diagnostic.help("the smallest is `scchart Door { initial state Closed }`"));
        }
        let charts = self.main_file_charts();
        let Some(name) = &self.chosen else { return charts.first().filter(|_| !self.files[0].lacks_main_chart) };
        let found = charts.iter().find(|chart| chart.name.text == *name);
        if found.is_none() && !report.has_errors() {
            let message = format!("this file has no chart named `{}`", brief(name));
            let diagnostic = Diagnostic::error("main-chart", message, Span::new(self.main, 0..0));
            let names = || charts.iter().map(|chart| chart.name.text.as_str());
            report.push(match self.chart(name) {
                Some(imported) => diagnostic.also(imported.name.span, "it is in this file, so load that"),
                None => suggesting(diagnostic, name, names(), || format!("it has {}", listing(names()))),
            });
        }
        found
    }

    pub fn file(&self, id: FileId) -> Option<&File> {
        self.by_id.get(&id).map(|position| &self.files[*position])
    }

    /// Whether any enum or constant stands outside a chart.
    pub fn has_file_members(&self) -> bool {
        self.has_file_members
    }

    pub fn main_file_charts(&self) -> &[Chart] {
        &self.files[0].charts
    }

    pub fn charts(&self) -> impl Iterator<Item = &Chart> {
        self.files.iter().flat_map(|file| &file.charts)
    }

    pub fn chart(&self, name: &str) -> Option<&Chart> {
        self.by_name.get(name).map(|(file, chart)| &self.files[*file].charts[*chart])
    }

    pub fn chart_names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str)
    }

    /// `chart` and the charts that it may use, directly or not.
    pub fn used_by<'a>(&'a self, chart: &'a Chart) -> Vec<&'a Chart> {
        let (mut used, mut next) = (vec![chart], 0);
        let mut names = FxHashSet::from_iter([chart.name.text.as_str()]);
        while let Some(user) = used.get(next).copied() {
            used.extend(user.references.iter().filter(|name| names.insert(name)).filter_map(|name| self.chart(name)));
            next += 1;
        }
        used
    }

    /// Whether an error that has been reported explains why `name` is missing.
    pub fn has_lost(&self, name: &str) -> bool {
        self.files.iter().any(|file| file.lost_names.has(name))
    }

    pub fn lacks_a_file(&self) -> bool {
        self.lacks_a_file
    }

    /// Whether all the text is in the trees.
    pub fn is_whole(&self) -> bool {
        !self.lacks_a_file && self.files.iter().all(|file| file.lost_names.is_empty())
    }
}

impl Loader<'_> {
    fn parse(&mut self, id: FileId) -> Option<Importer> {
        let text = self.sources.text(id);
        let file = on_deep_stack(self.report, Span::new(id, 0..0), |report| read(id, text, report))?;
        let path = normalise(self.sources.path(id));
        let mut names = FxHashSet::default();
        let imports = file.imports.iter().filter(|name| names.insert(beside(&path, &name.text)));
        let mut waiting: Vec<(String, Span, bool)> = imports.flat_map(|name| self.paths(&path, name)).collect();
        waiting.reverse();
        let index = self.library.files.len();
        self.library.has_file_members |= !file.members.is_empty();
        self.library.files.push(file);
        self.library.by_id.insert(id, index);
        self.files.insert(path.clone(), id);
        for (position, chart) in self.library.files[index].charts.iter().enumerate() {
            let first = *self.library.by_name.entry(chart.name.text.clone()).or_insert((index, position));
            if first != (index, position) {
                let message = format!("there is already a chart named `{}`", chart.name.text);
                let diagnostic = Diagnostic::warning("duplicate-chart", message, chart.name.span)
                    .also(self.library.files[first.0].charts[first.1].name.span, "references go to this one");
                self.report.push(diagnostic.help("rename one of them"));
            }
        }
        Some(Importer { path, file: index, waiting })
    }

    fn paths(&mut self, importer: &str, import: &Name) -> Vec<(String, Span, bool)> {
        let is_chart = |name: &str| name.to_ascii_lowercase().ends_with(".sctx");
        let Some(folder) = import.text.strip_suffix('*') else {
            return vec![(import_path(importer, &import.text), import.span, true)];
        };
        if let Some(paths) = self.folders.get(&beside(importer, folder)) {
            return paths.iter().map(|path| (path.clone(), import.span, false)).collect();
        }
        self.folders.insert(beside(importer, folder), Vec::new());
        if !self.admit(&beside(importer, folder), import.span) {
            return Vec::new();
        }
        let mut names = self.resolver.list(&beside(importer, folder)).unwrap_or_else(|cause| {
            self.fail(Diagnostic::error("import", format!("cannot list `{}`: {cause}", import.text), import.span));
            Vec::new()
        });
        names.retain(|name| is_chart(name));
        names.sort();
        names.truncate(limits::FILES + 1);
        let paths = names.iter().map(|name| beside(importer, &format!("{folder}{name}"))).collect();
        self.folders.insert(beside(importer, folder), paths);
        self.paths(importer, import)
    }

    /// Whether `path` may be read. If not, that has been reported.
    fn admit(&mut self, path: &str, span: Span) -> bool {
        let is_allowed = self.roots.allow(path, self.resolver);
        if !is_allowed {
            self.fail(Diagnostic::error("import", self.roots.refusal(path), span).help(Roots::HELP));
        }
        is_allowed
    }

    fn fail(&mut self, diagnostic: Diagnostic) -> Option<Importer> {
        self.library.lacks_a_file = true;
        self.report.push(diagnostic);
        None
    }

    fn import(&mut self, path: &str, span: Span, is_named: bool, importers: &[Importer]) -> Option<Importer> {
        if !self.seen.insert(path.to_owned()) {
            let start = importers.iter().position(|importer| importer.path == path).filter(|_| is_named)?;
            let cycle: Vec<&str> =
                importers[start..].iter().map(|importer| importer.path.as_str()).chain([path]).collect();
            let diagnostic = Diagnostic::error("import-cycle", format!("`{path}` imports itself"), span)
                .help(format!("the cycle is {}", cycle.join(" → ")));
            self.report.push(diagnostic.help("move the charts that the files share into a file that imports neither"));
            return None;
        }
        if self.report.is_full() || !self.admit(path, span) {
            return None;
        }
        if self.sources.paths().len() > limits::FILES {
            return self.fail(Diagnostic::error(
                "limit",
                format!("more than {} files are imported", limits::FILES),
                span,
            ));
        }
        match self.resolver.read(path) {
            Ok(Some(bytes)) => match self.sources.add(path, &bytes) {
                Ok(file) => self.parse(file),
                Err(diagnostic) => self.fail(diagnostic.also(span, "imported here")),
            },
            // A link to nothing, as editors make to lock a file.
            Ok(None) if !is_named => None,
            Ok(None) => self.fail(
                Diagnostic::error("import", format!("there is no file `{path}`"), span)
                    .help("an import is relative to the file that it is written in"),
            ),
            Err(cause) => self.fail(Diagnostic::error("import", format!("cannot read `{path}`: {cause}"), span)),
        }
    }

    /// Collects each `#define` in the pragmas, and in the headers that they name and that exist.
    fn read_definitions(&mut self) {
        let mut headers = Vec::new();
        for pragma in self.library.files.iter().flat_map(|file| &file.pragmas) {
            let path = self.sources.path(pragma.name.span.file);
            for value in &pragma.values {
                if pragma.is("resource") && value.text.to_ascii_lowercase().ends_with(".h") {
                    headers.push(beside(path, &value.text));
                } else if ["hostcode", "hostcode-c", "hostcode-c-header"].iter().any(|name| pragma.is(name)) {
                    self.library.constants.read(&value.text);
                    headers.extend(includes(&value.text).map(|name| beside(path, name)));
                }
            }
        }
        let (mut files, mut bytes) = (0, 0);
        while let Some(path) = headers.pop().filter(|_| files < limits::FILES && bytes < limits::TOTAL_BYTES) {
            if !self.seen.insert(path.clone()) {
                continue;
            }
            files += 1;
            // Like one that is missing, it matters only if a constant is then without a value.
            if !self.roots.allow(&path, self.resolver) {
                self.library.constants.refused_header.get_or_insert_with(|| self.roots.refusal(&path));
                continue;
            }
            match self.resolver.read(&path).ok().flatten().and_then(|bytes| decode_text(&bytes).ok()) {
                Some(text) => {
                    bytes += text.len();
                    self.library.constants.read(&text);
                    headers.extend(includes(&text).map(|name| beside(&path, name)));
                }
                None => self.library.constants.missing_headers.push(path),
            }
        }
    }
}
