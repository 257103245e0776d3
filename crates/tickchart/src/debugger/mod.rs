//! Lets `tickchart studio --attach` look into the running game.
//!
//! One thread owns the sockets and never touches a chart. While a viewer is there, it asks for a survey ten times a
//! second. Each chart answers at the end of its next tick, through a bounded queue for which nobody waits.

mod handshake;
mod listener;
mod names;
#[doc(hidden)]
pub mod protocol;
mod survey;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex, PoisonError, RwLock, Weak};
use std::thread::{self, JoinHandle};

#[doc(hidden)]
pub use handshake::{is_loopback_host, is_same_token, new_token};
use protocol::{Message, Summary, Wish};
pub(crate) use survey::Debugging;

use crate::Program;

/// What a chart hands to the listener's thread.
enum Note {
    /// The chart stays on the list for as long as the pointer is alive.
    Summary(Summary, Weak<()>),
    /// Encoding the program is left to the listener's thread.
    Definition(Box<Program>, protocol::Definition),
    Message(Message),
}

/// What the viewer wants, and the way to it.
#[derive(Clone)]
struct Link {
    /// Changes with the viewer, its chart or its instance.
    epoch: u64,
    wish: Arc<Wish>,
    notes: SyncSender<Note>,
}

/// Charts only ever try this lock.
static LINK: RwLock<Option<Link>> = RwLock::new(None);

/// A chart has something to do when this differs from the number that it last saw. It stands still while nobody is
/// attached.
static SURVEY: AtomicU32 = AtomicU32::new(0);

fn ask_for_survey() {
    SURVEY.fetch_add(1, Ordering::Release);
}

fn set_link(link: Option<Link>) {
    *LINK.write().unwrap_or_else(PoisonError::into_inner) = link;
    ask_for_survey();
}

struct Running {
    address: String,
    port: u16,
    must_stop: Arc<AtomicBool>,
    thread: JoinHandle<()>,
}

static RUNNING: Mutex<Option<Running>> = Mutex::new(None);

/// Starts listening on a loopback port, or on any free one for 0, and gives the address for
/// `tickchart studio --attach`. The address holds a token; whoever has it can read all charts of this process, and
/// change none.
///
/// If it is listening already, this gives the same address again.
pub fn start(port: u16) -> io::Result<String> {
    let mut running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(running) = running.as_ref() {
        if port != 0 && port != running.port {
            let message = format!("the debugger listens on port {} already; stop it first", running.port);
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        return Ok(running.address.clone());
    }
    let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    socket.set_nonblocking(true)?;
    let (port, token, must_stop) = (socket.local_addr()?.port(), new_token()?, Arc::<AtomicBool>::default());
    let address = format!("http://127.0.0.1:{port}/{token}");
    let (listener, flag) = (listener::Listener::new(socket, port, token), Arc::clone(&must_stop));
    let thread = thread::Builder::new().name("tickchart-debug".to_owned()).spawn(move || listener.run(&flag))?;
    *running = Some(Running { address: address.clone(), port, must_stop, thread });
    Ok(address)
}

/// Stops listening, and returns when the port is closed and the thread has ended. It does nothing if the debugger is
/// off.
pub fn stop() {
    let mut running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(Running { must_stop, thread, .. }) = running.take() {
        must_stop.store(true, Ordering::Release);
        thread.thread().unpark();
        // A thread that panicked has ended too.
        let _ = thread.join();
        set_link(None);
    }
}
