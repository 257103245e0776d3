//! Compiles the chart's file, and notices when it or an import is saved.
//!
//! It watches folders and not files: many editors save by renaming a new file over the old one, and a missing import
//! may be created later.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};
use std::{fs, io};

use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use tickchart::program::limits::COMPILED_BYTES;
use tickchart::{Compilation, FileResolver, LoadOptions, Resolver};

use crate::failure::complain;

/// An editor may save in several steps, so compiling waits until the files have been left alone for this long.
const SETTLING_TIME: Duration = Duration::from_millis(100);

pub struct Watcher {
    path: PathBuf,
    options: LoadOptions,
    inputs: Inputs,
}

/// What happens in the folders of a [`Watcher`]. It is apart from that, so that waiting holds up no one.
pub struct Events(Receiver<notify::Result<Event>>);

/// What the last compilation looked for. A path is watched before it is read, so that no save is missed.
struct Inputs {
    watcher: RecommendedWatcher,
    watched_folders: BTreeSet<PathBuf>,
    /// Whether they exist or not.
    files: BTreeSet<PathBuf>,
    listed_folders: BTreeSet<PathBuf>,
}

impl Watcher {
    pub fn new(path: &Path, options: &LoadOptions) -> notify::Result<(Self, Events)> {
        let (sender, events) = channel();
        let (watched_folders, files, listed_folders) = Default::default();
        let inputs = Inputs { watcher: notify::recommended_watcher(sender)?, watched_folders, files, listed_folders };
        Ok((Self { path: path.to_owned(), options: options.clone(), inputs }, Events(events)))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn compile(&mut self) -> tickchart::Result<Compilation> {
        self.inputs.clear();
        self.inputs.add_file(&self.path);
        let bytes = read(&self.path).map_err(|source| tickchart::Error::Io { path: self.path.clone(), source })?;
        tickchart::compile_with(&self.path.to_string_lossy(), &bytes, &self.options, &mut self.inputs)
    }

    pub fn is_affected_by(&self, event: &Event) -> bool {
        self.inputs.are_changed_by(event)
    }
}

impl Events {
    /// Returns when compiling may give something new, or with `false` if no more events can come.
    pub fn wait_for_change(&self, is_change: impl Fn(&Event) -> bool) -> bool {
        // An error may stand for events that were lost.
        let matters = |event: &notify::Result<Event>| event.as_ref().map_or(true, &is_change);
        if !self.0.iter().any(|event| matters(&event)) {
            return false;
        }
        let mut last_change = Instant::now();
        while let Some(Ok(event)) =
            SETTLING_TIME.checked_sub(last_change.elapsed()).map(|left| self.0.recv_timeout(left))
        {
            if matters(&event) {
                last_change = Instant::now();
            }
        }
        true
    }
}

pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    } else if metadata.len() > COMPILED_BYTES as u64 {
        return Err(io::Error::other("it is too large to be a chart"));
    }
    fs::read(path)
}

/// The innermost folder around `path` that exists, and the name that events in that folder give to `path`.
fn locate(path: &Path) -> Option<(PathBuf, PathBuf)> {
    let path = std::path::absolute(path).ok()?;
    let existing = path.ancestors().skip(1).find(|folder| folder.is_dir())?;
    let folder = existing.canonicalize().ok()?;
    let name = folder.join(path.strip_prefix(existing).ok()?);
    Some((folder, name))
}

impl Inputs {
    /// Folders are watched anew for each compilation, since one may have been replaced by another of the same name.
    fn clear(&mut self) {
        for folder in std::mem::take(&mut self.watched_folders) {
            // This fails for a folder that is gone, whose watch has ended with it.
            let _ = self.watcher.unwatch(&folder);
        }
        self.files.clear();
        self.listed_folders.clear();
    }

    /// If `path` is a link, both the link and its target count.
    fn add_file(&mut self, path: &Path) {
        let target = path.canonicalize().ok();
        for (folder, file) in [Some(path), target.as_deref()].into_iter().flatten().filter_map(locate) {
            self.watch(folder);
            self.files.insert(file);
        }
    }

    fn watch(&mut self, folder: PathBuf) {
        if self.watched_folders.insert(folder.clone())
            && let Err(error) = self.watcher.watch(&folder, RecursiveMode::NonRecursive)
        {
            complain(format_args!("warning: saves in {} will go unnoticed: {error}", folder.display()));
        }
    }

    fn are_changed_by(&self, event: &Event) -> bool {
        let changes_names = !matches!(event.kind, EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_)));
        let is_input = |path: &PathBuf| {
            self.files.iter().any(|file| file.starts_with(path))
                || changes_names && path.parent().is_some_and(|folder| self.listed_folders.contains(folder))
        };
        // Compiling opens the files, which must not start another compilation.
        event.need_rescan() || !event.kind.is_access() && event.paths.iter().any(is_input)
    }
}

impl Resolver for Inputs {
    fn read(&mut self, path: &str) -> Result<Option<Vec<u8>>, String> {
        self.add_file(Path::new(path));
        FileResolver.read(path)
    }

    fn list(&mut self, folder: &str) -> Result<Vec<String>, String> {
        let path = Path::new(if folder.is_empty() { "." } else { folder });
        match path.canonicalize() {
            Ok(existing) => {
                self.watch(existing.clone());
                self.listed_folders.insert(existing);
            }
            Err(_) => self.add_file(path),
        }
        FileResolver.list(folder)
    }

    fn is_inside(&mut self, path: &str, folder: &str) -> bool {
        FileResolver.is_inside(path, folder)
    }
}
