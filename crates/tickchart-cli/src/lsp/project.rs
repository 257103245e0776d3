//! The charts in the folders that the editor has open.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use gen_lsp_types::Uri;
use serde_json::{Value as Json, json};
use tickchart_ide::{Language, Workspace};
use tickchart_trace::traces_beside;

use super::client::{Answer, Refusal};
use super::documents::Documents;
use super::inbox::{Event, Inbox};
use super::{disk, spawn};

/// A chart's diagnostics depend on those that import it, so the first ones wait this long for the walk.
const FIRST_WAIT: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Project {
    folders: BTreeSet<String>,
    /// Some may have been deleted since.
    charts: BTreeSet<String>,
    walk: Option<mpsc::Receiver<BTreeSet<String>>>,
}

impl Project {
    /// Starts a walk, which ends in [`Event::Walked`].
    pub fn change_folders(&mut self, added: &[Uri], removed: &[Uri], inbox: &Arc<Inbox>) -> Answer<()> {
        for folder in removed.iter().filter_map(disk::path_of) {
            self.folders.remove(&folder);
        }
        self.folders.extend(added.iter().filter_map(disk::path_of));
        let ((sender, receiver), folders, inbox) = (mpsc::channel(), self.folders.clone(), Arc::clone(inbox));
        self.walk = Some(receiver);
        let walk = spawn(move || sender.send(disk::walk(&folders)).map(|()| inbox.push(Event::Walked)));
        walk.map(drop).map_err(Refusal::failed)
    }

    /// Takes in the walk's result, if that comes soon.
    pub fn glance(&mut self, workspace: &mut Workspace) {
        self.receive(workspace, FIRST_WAIT);
    }

    /// For an answer that must cover the whole project.
    pub fn wait(&mut self, workspace: &mut Workspace) {
        self.receive(workspace, Duration::MAX);
    }

    /// For an answer that must not miss a file, though the editor may not have told of it.
    pub fn walk_again(&mut self, workspace: &mut Workspace) {
        self.walk = None;
        self.replace(disk::walk(&self.folders), workspace);
    }

    fn receive(&mut self, workspace: &mut Workspace, patience: Duration) {
        if let Some(charts) = self.walk.as_ref().and_then(|walk| walk.recv_timeout(patience).ok()) {
            self.walk = None;
            self.replace(charts, workspace);
        }
    }

    fn replace(&mut self, charts: BTreeSet<String>, workspace: &mut Workspace) {
        charts.iter().for_each(|path| workspace.file_changed(path));
        self.charts = charts;
    }

    /// A file was made, saved or deleted.
    pub fn file_changed(&mut self, path: String, workspace: &mut Workspace) {
        workspace.file_changed(&path);
        if Language::of(&path).is_some() {
            self.charts.insert(path);
        }
    }

    /// The files beside an open one belong to the project, wherever they lie.
    pub fn add_neighbours(&self, path: &str, workspace: &mut Workspace) {
        for neighbour in workspace.neighbours(path).iter().filter(|neighbour| !self.charts.contains(*neighbour)) {
            workspace.file_changed(neighbour);
        }
    }

    /// With the open ones.
    pub fn charts<'a>(&'a self, documents: &'a Documents) -> impl Iterator<Item = &'a str> {
        let paths: BTreeSet<_> =
            self.charts.iter().map(String::as_str).chain(documents.workspace.open_paths()).collect();
        paths.into_iter().filter(|path| documents.is_chart(path))
    }

    /// The answer to `tickchart/traces`.
    pub fn traces(&self, documents: &Documents) -> Json {
        let entry = |path: &str| {
            let traces = traces_beside(Path::new(path)).ok().filter(|traces| !traces.is_empty())?;
            Some(json!({"chart": documents.uri(path), "traces": traces.iter().map(disk::uri_of).collect::<Vec<_>>()}))
        };
        self.charts(documents).filter(|path| Path::new(path).is_file()).filter_map(entry).collect()
    }
}
