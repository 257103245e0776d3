//! `tickchart lsp`: the protocol, threads and files around [`tickchart_ide`]. `docs/editors.md` is the manual.
//!
//! One thread reads messages into the [`Inbox`], and one, the [`server`], works through them in order. A proof, a studio
//! and the walk through the project each have a thread of their own.

mod capabilities;
mod client;
mod cursor;
mod diagnostics;
mod disk;
mod documents;
mod edits;
mod gestures;
mod inbox;
mod kinds;
mod life;
mod outline;
mod positions;
mod project;
mod proofs;
mod rename;
mod server;
mod studios;

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use lsp_server::Message;
use tickchart_ide::Workspace;

use crate::failure::{Failure, Outcome};
use crate::saved_files::SavedFiles;
use crate::stack::STACK_BYTES;
use disk::Disk;
use inbox::{Event, Inbox};

/// Serve an editor with the Language Server Protocol, on standard input and output
#[derive(clap::Args)]
pub struct Lsp {
    /// Some editors add this; it changes nothing
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Lsp {
    pub fn execute(self) -> Outcome {
        let disk = Disk::default();
        let settings = disk.clone();
        let workspace = Workspace::new(SavedFiles(move |path: &str| settings.options(path)));
        let inbox = Arc::new(Inbox::new(workspace.cancellation().clone()));
        let for_reader = Arc::clone(&inbox);
        spawn(move || read_messages(&for_reader)).map_err(Failure::Usage)?;
        let server = spawn(move || life::serve(&inbox, workspace, disk)).map_err(Failure::Usage)?;
        server.join().unwrap_or(Err(Failure::Reported(1)))
    }
}

fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<JoinHandle<T>, String> {
    let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
    thread.map_err(|error| format!("cannot start a thread: {error}"))
}

/// It never writes, so it goes on reading even while the editor does not.
fn read_messages(inbox: &Inbox) {
    let mut input = io::stdin().lock();
    loop {
        match Message::read(&mut input) {
            Ok(Some(message)) => inbox.push(Event::Message(message)),
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                inbox.push(Event::Unreadable(error.to_string().chars().take(200).collect()));
            }
            Ok(None) | Err(_) => return inbox.push(Event::Closed),
        }
    }
}
