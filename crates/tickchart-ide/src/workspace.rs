//! The texts that an editor has open, and what has been worked out from them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tickchart_compiler::analysis::Analysis;
use tickchart_compiler::{Cancellation, Compilation, Options, Resolver, beside, decode_text, folder_of, import_path};
use tickchart_syntax::{View, sctx};

use crate::files::names_in;
use crate::{Change, Document, Files, Language, apply};

/// Unsaved texts in front of the saved files. Paths have `/` between their parts, and no `.` or `..` inside.
///
/// A result is kept with all that was read for it, and is used again only while that reads the same.
pub struct Workspace {
    files: Arc<Mutex<dyn Files>>,
    open: BTreeMap<String, Arc<Document>>,
    /// The project's charts, each with its imports once those have been read.
    charts: RefCell<BTreeMap<String, Option<Vec<String>>>>,
    analyses: Cache<Analysis>,
    compilations: Cache<Compilation>,
    cancellation: Cancellation,
}

type Cache<T> = RefCell<FxHashMap<String, (Inputs, Arc<T>)>>;

/// What a [`Resolver`] says of a file.
type Content = Result<Option<Vec<u8>>, String>;

#[derive(Default)]
struct Inputs {
    defines: Vec<(String, String)>,
    files: Vec<(String, Content)>,
    folders: Vec<(String, Result<Vec<String>, String>)>,
}

impl Workspace {
    /// With nothing open.
    pub fn new(files: impl Files + 'static) -> Self {
        let (open, charts, analyses, compilations, cancellation) = Default::default();
        Self { files: Arc::new(Mutex::new(files)), open, charts, analyses, compilations, cancellation }
    }

    /// Opens a file, or gives it a new text. It need not exist, nor be a chart.
    pub fn set_text(&mut self, path: &str, text: &str) {
        self.open.insert(path.to_owned(), Arc::new(Document::new(path, text)));
        self.file_changed(path);
    }

    /// From now on the saved file counts.
    pub fn close(&mut self, path: &str) {
        self.open.remove(path);
        self.analyses.get_mut().remove(path);
        self.compilations.get_mut().remove(path);
        self.file_changed(path);
    }

    /// Says that a file is in the project, or was saved or deleted. Only such files are searched for the users of a name.
    pub fn file_changed(&mut self, path: &str) {
        if Language::of(path) == Some(Language::Sctx) {
            self.charts.get_mut().insert(path.to_owned(), None);
        }
    }

    /// While this is set, from any thread, compiling stops early and answers are incomplete. None of them is kept.
    pub fn cancellation(&self) -> &Cancellation {
        &self.cancellation
    }

    /// The paths of the open files.
    pub fn open_paths(&self) -> impl Iterator<Item = &str> {
        self.open.keys().map(String::as_str)
    }

    /// The unsaved text if there is one, and else the saved one. `None` if that cannot be read.
    pub fn document(&self, path: &str) -> Option<Arc<Document>> {
        self.open.get(path).cloned().or_else(|| {
            let text = decode_text(&self.read(path).ok()??).ok()?;
            Some(Arc::new(Document::new(path, &text)))
        })
    }

    /// The names and types in a `.sctx` or `.behavior` file and its imports. That file is the first of its sources.
    pub fn analysis(&self, path: &str) -> Option<Arc<Analysis>> {
        self.cached(&self.analyses, path, |bytes, options, reader| {
            tickchart_compiler::analyse(path, bytes, options, reader)
        })
    }

    /// The file compiled as a main chart.
    pub fn compilation(&self, path: &str) -> Option<Arc<Compilation>> {
        self.cached(&self.compilations, path, |bytes, options, reader| {
            Some(tickchart_compiler::compile(path, bytes, options, reader))
        })
    }

    /// The project's charts that import `path`, directly or not.
    pub fn importers(&self, path: &str) -> BTreeSet<String> {
        let mut charts = self.charts.borrow_mut();
        let (mut found, mut waiting) = (BTreeSet::new(), vec![path.to_owned()]);
        while let Some(imported) = waiting.pop().filter(|_| !self.cancellation.is_set()) {
            let whole_folder = beside(&imported, "*");
            for (importer, imports) in charts.iter_mut().filter(|(importer, _)| *importer != path) {
                let imports = imports.get_or_insert_with(|| self.imports(importer).unwrap_or_default());
                if (imports.contains(&imported) || imports.contains(&whole_folder)) && found.insert(importer.clone()) {
                    waiting.push(importer.clone());
                }
            }
        }
        found
    }

    /// The project's `.sctx` files.
    pub fn charts(&self) -> Vec<String> {
        self.charts.borrow().keys().cloned().collect()
    }

    /// The paths of the files in the folder of `path`, saved or not.
    pub fn neighbours(&self, path: &str) -> Vec<String> {
        self.list(&folder_of(path)).unwrap_or_default().iter().map(|name| beside(path, name)).collect()
    }

    /// The workspace as it would be after a change, to try that out.
    pub fn after(&self, change: &Change) -> Self {
        let (files, cancellation) = (Arc::clone(&self.files), self.cancellation.clone());
        let (analyses, compilations) = Default::default();
        let mut next =
            Self { files, open: self.open.clone(), charts: self.charts.clone(), analyses, compilations, cancellation };
        for (path, edits) in change {
            next.set_text(path, &apply(self.document(path).as_deref().map_or("", Document::text), edits));
        }
        next
    }

    fn imports(&self, path: &str) -> Option<Vec<String>> {
        let document = self.document(path).filter(|document| document.text().contains("import"))?;
        let names = sctx::File::cast(document.tree()?.root())?.imports().filter_map(sctx::Import::path);
        Some(names.map(|name| import_path(path, &name.text())).collect())
    }

    fn read(&self, path: &str) -> Content {
        match self.open.get(path) {
            Some(document) => Ok(Some(document.text().as_bytes().to_vec())),
            None => self.files.lock().read(path),
        }
    }

    fn list(&self, folder: &str) -> Result<Vec<String>, String> {
        let mut names: BTreeSet<String> = names_in(folder, self.open.keys()).collect();
        match self.files.lock().list(folder) {
            Ok(saved) => names.extend(saved),
            Err(cause) if names.is_empty() => return Err(cause),
            Err(_) => {}
        }
        Ok(names.into_iter().collect())
    }

    fn is_current(&self, inputs: &Inputs, options: &Options) -> bool {
        inputs.defines == options.defines
            && inputs.files.iter().all(|(path, content)| self.read(path) == *content)
            && inputs.folders.iter().all(|(folder, names)| self.list(folder) == *names)
    }

    fn cached<T>(
        &self,
        cache: &Cache<T>,
        path: &str,
        work: impl FnOnce(&[u8], &Options, &mut Reader) -> Option<T>,
    ) -> Option<Arc<T>> {
        Language::of(path)?;
        let mut options = self.files.lock().options(path);
        if let Some((_, result)) = cache.borrow().get(path).filter(|(inputs, _)| self.is_current(inputs, &options)) {
            return Some(Arc::clone(result));
        }
        options.cancellation = self.cancellation.clone();
        let mut reader =
            Reader { workspace: self, inputs: Inputs { defines: options.defines.clone(), ..Inputs::default() } };
        let bytes = reader.read(path).ok()?.filter(|_| !self.cancellation.is_set())?;
        let result = Arc::new(work(&bytes, &options, &mut reader).filter(|_| !self.cancellation.is_set())?);
        cache.borrow_mut().insert(path.to_owned(), (reader.inputs, Arc::clone(&result)));
        Some(result)
    }
}

/// Notes what the compiler reads.
struct Reader<'a> {
    workspace: &'a Workspace,
    inputs: Inputs,
}

impl Resolver for Reader<'_> {
    fn read(&mut self, path: &str) -> Content {
        let content = self.workspace.read(path);
        self.inputs.files.push((path.to_owned(), content.clone()));
        content
    }

    fn list(&mut self, folder: &str) -> Result<Vec<String>, String> {
        let names = self.workspace.list(folder);
        self.inputs.folders.push((folder.to_owned(), names.clone()));
        names
    }

    fn is_inside(&mut self, path: &str, folder: &str) -> bool {
        self.workspace.files.lock().is_inside(path, folder)
    }
}
