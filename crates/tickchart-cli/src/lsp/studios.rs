//! The studios that an editor shows. Each has its own thread, since laying out a diagram can take a while.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use gen_lsp_types::Uri;
use lsp_server::RequestId;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use tickchart::{Compilation, LoadOptions};
use tickchart_ide::Workspace;
use tickchart_studio::{EDITING_PATHS, Edited, Request, Studio};
use tickchart_trace::{DEFAULT_DELTA_TIME, Trace};

use super::client::{self, Answer, Refusal, guarded};
use super::spawn;
use crate::studio::LONGEST_WAIT;

/// What the page posts.
#[derive(Deserialize)]
pub struct Post {
    pub uri: Uri,
    path: String,
    #[serde(default)]
    body: String,
}

pub enum Job {
    Post(RequestId, Post),
    /// A trace in JSON Lines to load. The editor is then told to show the studio of this chart.
    Show(RequestId, Uri, String),
    Source(Arc<Compilation>),
}

/// By the path of the chart.
#[derive(Default)]
pub struct Studios(BTreeMap<String, Link>);

struct Link {
    studio: Arc<Mutex<Studio>>,
    jobs: Sender<Job>,
    source: Weak<Compilation>,
}

impl Studios {
    /// Hands a request to the chart's studio, which is made if need be. The studio responds.
    pub fn send(&mut self, workspace: &Workspace, path: &str, job: Job) -> Answer<()> {
        if !self.0.contains_key(path) {
            workspace
                .compilation(path)
                .ok_or_else(|| Refusal::failed(format!("{path} is no chart that can be read")))?;
            let (jobs, received) = mpsc::channel();
            let studio = Arc::new(Mutex::new(Studio::simulator(&LoadOptions::default(), DEFAULT_DELTA_TIME)));
            let for_thread = Arc::clone(&studio);
            spawn(move || simulate(&for_thread, &received)).map_err(Refusal::failed)?;
            self.0.insert(path.to_owned(), Link { studio, jobs, source: Weak::new() });
        }
        self.update(workspace, path);
        let sent = self.0.get(path).and_then(|link| link.jobs.send(job).ok());
        sent.ok_or_else(|| Refusal::failed("the studio has stopped"))
    }

    /// This is done on the caller's thread, so that the change is for the texts as the editor has them.
    pub fn edit(&self, workspace: &Workspace, path: &str, post: &Post) -> Answer<Edited> {
        let edit = |link: &Link| link.studio.lock().edit(workspace, path, &post.path, post.body.as_bytes());
        self.0
            .get(path)
            .and_then(edit)
            .ok_or_else(|| Refusal::failed("the chart has no studio"))?
            .map_err(Refusal::failed)
    }

    /// Gives the chart's studio the newest compilation, if it has a studio.
    pub fn update(&mut self, workspace: &Workspace, path: &str) {
        if let Some(link) = self.0.get_mut(path)
            && let Some(compilation) = workspace.compilation(path)
            && !link.source.ptr_eq(&Arc::downgrade(&compilation))
        {
            link.source = Arc::downgrade(&compilation);
            // If the studio has stopped, its next request says so.
            let _ = link.jobs.send(Job::Source(compilation));
        }
    }

    pub fn close(&mut self, path: &str) {
        self.0.remove(path);
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

impl Post {
    pub fn is_for_editing(&self) -> bool {
        EDITING_PATHS.contains(&&*self.path)
    }

    fn request(&self) -> Answer<Request<'_>> {
        Request::parse(&self.path, self.body.as_bytes()).map_err(Refusal::failed)
    }

    fn waits_at(&self, revision: u64) -> bool {
        self.request().is_ok_and(|request| request.known_revision() == Some(revision))
    }

    fn answer(&self, studio: &mut Studio) -> Answer {
        guarded(|| studio.answer(self.request()?).map_err(Refusal::failed))
    }
}

fn simulate(studio: &Mutex<Studio>, jobs: &Receiver<Job>) {
    // The requests that wait for the next revision, each with its deadline.
    let mut held: Vec<(RequestId, Post, Instant)> = Vec::new();
    loop {
        let patience = held.first().map_or(Duration::MAX, |(.., end)| end.saturating_duration_since(Instant::now()));
        let first = match jobs.recv_timeout(patience) {
            Err(RecvTimeoutError::Disconnected) => break,
            received => received.ok(),
        };
        let mut studio = studio.lock();
        let mut batch = first.into_iter().chain(jobs.try_iter()).collect::<Vec<_>>().into_iter().peekable();
        while let Some(job) = batch.next() {
            match job {
                Job::Source(_) if matches!(batch.peek(), Some(Job::Source(_))) => {}
                Job::Source(compilation) => client::report(guarded(|| {
                    studio.set_compilation(&compilation);
                    Ok(())
                })),
                Job::Post(id, post) if post.waits_at(studio.revision()) => {
                    held.push((id, post, Instant::now() + LONGEST_WAIT));
                }
                Job::Post(id, post) => client::respond(id, post.answer(&mut studio)),
                Job::Show(id, uri, trace) => client::respond(id, guarded(|| show(&mut studio, &uri, &trace))),
            }
        }
        let (revision, now) = (studio.revision(), Instant::now());
        for (id, post, _) in held.extract_if(.., |(_, post, end)| *end <= now || !post.waits_at(revision)) {
            client::respond(id, post.answer(&mut studio));
        }
    }
    held.into_iter().for_each(|(id, ..)| client::respond(id, Err(Refusal::failed("the studio was closed"))));
}

fn show(studio: &mut Studio, uri: &Uri, trace: &str) -> Answer {
    let trace = Trace::json_lines(Path::new("counterexample"), trace.as_bytes());
    studio.load_trace(trace).map_err(Refusal::failed)?;
    client::notify("tickchart/showStudio", json!({"uri": uri}));
    Ok(Json::Null)
}
