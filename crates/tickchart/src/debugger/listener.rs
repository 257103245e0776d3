//! The thread that owns the sockets. None of them blocks, so it stops as soon as it is told.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use super::protocol::{
    Choice, Definition, Hello, MESSAGE_BYTES, Message, REQUEST_BYTES, Summary, read_frame, write_frame,
};
use super::{Attachment, Report, request_reports, set_attachment};

const IDLE_PAUSE: Duration = Duration::from_millis(50);
const BUSY_PAUSE: Duration = Duration::from_millis(10);
const REPORT_PERIOD: Duration = Duration::from_millis(100);
const HANDSHAKE_TIME: Duration = Duration::from_secs(5);
const MOST_PENDING: usize = 16;
const QUEUED_REPORTS: usize = 8192;
/// With this much unsent, the queue is left to fill, and the charts drop what it has no room for.
const BACKLOG_BYTES: usize = 256 << 10;

/// Reads what has arrived, until `buffer` holds `limit` bytes.
fn receive(mut socket: &TcpStream, buffer: &mut Vec<u8>, limit: usize) -> io::Result<()> {
    let mut chunk = [0; 1024];
    while buffer.len() < limit {
        match socket.read(&mut chunk) {
            Ok(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
            Ok(length) => buffer.extend(&chunk[..length]),
            Err(error) if is_retried(&error) => break,
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

fn is_retried(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted)
}

/// A connection that has not shown its token yet.
struct Pending {
    socket: TcpStream,
    input: Vec<u8>,
    since: Instant,
}

pub(super) struct Listener {
    socket: TcpListener,
    token: String,
    pending: VecDeque<Pending>,
    /// A new client replaces it, so one that has vanished without closing keeps nobody out.
    client: Option<Client>,
}

impl Listener {
    pub fn new(socket: TcpListener, token: String) -> Self {
        Self { socket, token, pending: VecDeque::new(), client: None }
    }

    pub fn run(mut self, must_stop: &AtomicBool) {
        while !must_stop.load(Ordering::Acquire) {
            self.accept();
            for pending in std::mem::take(&mut self.pending) {
                self.read_hello(pending);
            }
            if self.client.take_if(|client| client.serve().is_err()).is_some() {
                set_attachment(None);
            }
            thread::park_timeout(if self.client.is_some() { BUSY_PAUSE } else { IDLE_PAUSE });
        }
    }

    fn accept(&mut self) {
        for socket in self.socket.incoming().take(MOST_PENDING).map_while(Result::ok) {
            if socket.set_nonblocking(true).and_then(|()| socket.set_nodelay(true)).is_ok() {
                if self.pending.len() == MOST_PENDING {
                    self.pending.pop_front();
                }
                self.pending.push_back(Pending { socket, input: Vec::new(), since: Instant::now() });
            }
        }
    }

    fn read_hello(&mut self, mut pending: Pending) {
        let is_open = receive(&pending.socket, &mut pending.input, 2 * REQUEST_BYTES).is_ok();
        let mut rest = &pending.input[..];
        match read_frame::<Hello>(&mut rest, REQUEST_BYTES) {
            Ok(Some(hello)) => {
                let (reply, mut output) = (hello.check(&self.token), Vec::new());
                // The reply is short, so it fits the empty buffer of any socket.
                let sent =
                    write_frame(&mut output, &reply, REQUEST_BYTES).and_then(|()| pending.socket.write_all(&output));
                if reply.is_ok() && sent.is_ok() {
                    self.client = Some(Client::new(pending.socket, rest.to_vec()));
                }
            }
            Ok(None) if is_open && pending.since.elapsed() < HANDSHAKE_TIME => self.pending.push_back(pending),
            // Whatever does not speak the protocol, such as a browser, is dropped without an answer.
            Ok(None) | Err(_) => {}
        }
    }
}

struct Client {
    socket: TcpStream,
    input: Vec<u8>,
    output: Vec<u8>,
    attachment: Attachment,
    reports: Receiver<Report>,
    charts: BTreeMap<u64, (Summary, Weak<()>)>,
    last_request: Instant,
}

fn new_attachment(choice: Choice) -> (Attachment, Receiver<Report>) {
    static EPOCHS: AtomicU64 = AtomicU64::new(0);
    let (reports, receiver) = sync_channel(QUEUED_REPORTS);
    (Attachment { epoch: EPOCHS.fetch_add(1, Ordering::Relaxed), choice: Arc::new(choice), reports }, receiver)
}

impl Client {
    fn new(socket: TcpStream, input: Vec<u8>) -> Self {
        let (attachment, reports) = new_attachment(Choice::default());
        set_attachment(Some(attachment.clone()));
        let (output, charts) = (Vec::new(), BTreeMap::new());
        Self { socket, input, output, attachment, reports, charts, last_request: Instant::now() }
    }

    /// An error ends the connection.
    fn serve(&mut self) -> io::Result<()> {
        self.read_choices()?;
        for _ in 0..QUEUED_REPORTS {
            let Some(report) = (self.output.len() < BACKLOG_BYTES).then(|| self.reports.try_recv().ok()).flatten()
            else {
                break;
            };
            self.forward(report)?;
        }
        if self.output.len() < BACKLOG_BYTES && self.last_request.elapsed() >= REPORT_PERIOD {
            self.charts.retain(|_, (_, is_loaded)| is_loaded.strong_count() > 0);
            self.send(&Message::Charts(self.charts.values().map(|(summary, _)| summary.clone()).collect()))?;
            self.last_request = Instant::now();
            request_reports();
        }
        self.flush()
    }

    fn read_choices(&mut self) -> io::Result<()> {
        receive(&self.socket, &mut self.input, 2 * REQUEST_BYTES)?;
        let (mut rest, mut choices) = (&self.input[..], Vec::new());
        while let Some(choice) = read_frame::<Choice>(&mut rest, REQUEST_BYTES)? {
            choices.push(choice);
        }
        self.input = rest.to_vec();
        for choice in choices {
            if (choice.chart, choice.instance) == (self.attachment.choice.chart, self.attachment.choice.instance) {
                self.attachment.choice = Arc::new(choice);
            } else {
                (self.attachment, self.reports) = new_attachment(choice);
            }
            set_attachment(Some(self.attachment.clone()));
        }
        Ok(())
    }

    fn forward(&mut self, report: Report) -> io::Result<()> {
        match report {
            Report::Summary(summary, is_loaded) => {
                self.charts.insert(summary.id, (summary, is_loaded));
                Ok(())
            }
            Report::Definition(program, rest) => {
                self.send(&Message::Definition(Definition { program: program.to_bytes(), ..rest }))
            }
            Report::Message(message) => self.send(&message),
        }
    }

    fn send(&mut self, message: &Message) -> io::Result<()> {
        write_frame(&mut self.output, message, MESSAGE_BYTES)
            .or_else(|error| write_frame(&mut self.output, &Message::Failure(error.to_string()), MESSAGE_BYTES))
    }

    fn flush(&mut self) -> io::Result<()> {
        while !self.output.is_empty() {
            match self.socket.write(&self.output) {
                Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
                Ok(length) => drop(self.output.drain(..length)),
                Err(error) if is_retried(&error) => break,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}
