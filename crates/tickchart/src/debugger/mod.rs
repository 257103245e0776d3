//! Lets `tickchart studio --attach` look into the running game.
//!
//! One thread owns the sockets and never touches a chart. While a client is attached, that thread asks for reports
//! ten times a second. Each chart reports at the end of its next tick, through a bounded queue that never blocks it.

mod listener;
mod names;
#[doc(hidden)]
pub mod protocol;
mod report;
mod token;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex, PoisonError, RwLock, Weak};
use std::thread::{self, JoinHandle};

use protocol::{Choice, Message, Summary};
pub(crate) use report::Debugging;
#[doc(hidden)]
pub use token::{is_same_token, new_token};

use crate::Program;

/// What a chart hands to the listener's thread.
enum Report {
    /// The chart stays on the list for as long as the pointer is alive.
    Summary(Summary, Weak<()>),
    /// Encoding the program is left to the listener's thread.
    Definition(Box<Program>, protocol::Definition),
    Message(Message),
}

/// What the client has chosen, and the queue that leads to it.
#[derive(Clone)]
struct Attachment {
    /// Changes with the client, its chart or its instance.
    epoch: u64,
    choice: Arc<Choice>,
    reports: SyncSender<Report>,
}

/// `None` while no client is attached. Charts take this lock with `try_read`, so they never wait for it.
static ATTACHMENT: RwLock<Option<Attachment>> = RwLock::new(None);

/// Counts the requests for reports. A chart owes one when this differs from the number that it last saw. It does not
/// change while nobody is attached.
static REPORT_REQUESTS: AtomicU32 = AtomicU32::new(0);

fn request_reports() {
    REPORT_REQUESTS.fetch_add(1, Ordering::Release);
}

fn set_attachment(attachment: Option<Attachment>) {
    *ATTACHMENT.write().unwrap_or_else(PoisonError::into_inner) = attachment;
    request_reports();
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
    let (listener, flag) = (listener::Listener::new(socket, token), Arc::clone(&must_stop));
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
        set_attachment(None);
    }
}
