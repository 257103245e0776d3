//! The thread that owns the sockets. None of them blocks, so it stops as soon as it is told.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use super::handshake::{REQUEST_BYTES, Verdict, judge};
use super::protocol::{Definition, MESSAGE_BYTES, Message, Summary, WISH_BYTES, Wish, read_frame, write_frame};
use super::{Link, Note, ask_for_survey, set_link};

const IDLE_PAUSE: Duration = Duration::from_millis(50);
const BUSY_PAUSE: Duration = Duration::from_millis(10);
const SURVEY_PERIOD: Duration = Duration::from_millis(100);
const HANDSHAKE_TIME: Duration = Duration::from_secs(5);
const MOST_CALLERS: usize = 16;
const QUEUED_NOTES: usize = 8192;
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
struct Caller {
    socket: TcpStream,
    request: Vec<u8>,
    since: Instant,
}

pub(super) struct Listener {
    socket: TcpListener,
    port: u16,
    token: String,
    callers: VecDeque<Caller>,
    /// A new one takes its place, so one that has vanished keeps nobody out.
    viewer: Option<Viewer>,
}

impl Listener {
    pub fn new(socket: TcpListener, port: u16, token: String) -> Self {
        Self { socket, port, token, callers: VecDeque::new(), viewer: None }
    }

    pub fn run(mut self, must_stop: &AtomicBool) {
        while !must_stop.load(Ordering::Acquire) {
            self.accept();
            for caller in std::mem::take(&mut self.callers) {
                self.hear(caller);
            }
            if self.viewer.take_if(|viewer| viewer.serve().is_err()).is_some() {
                set_link(None);
            }
            thread::park_timeout(if self.viewer.is_some() { BUSY_PAUSE } else { IDLE_PAUSE });
        }
    }

    fn accept(&mut self) {
        for socket in self.socket.incoming().take(MOST_CALLERS).map_while(Result::ok) {
            if socket.set_nonblocking(true).and_then(|()| socket.set_nodelay(true)).is_ok() {
                if self.callers.len() == MOST_CALLERS {
                    self.callers.pop_front();
                }
                self.callers.push_back(Caller { socket, request: Vec::new(), since: Instant::now() });
            }
        }
    }

    fn hear(&mut self, mut caller: Caller) {
        let is_open = receive(&caller.socket, &mut caller.request, REQUEST_BYTES).is_ok();
        match judge(&caller.request, self.port, &self.token) {
            Verdict::Incomplete if is_open && caller.since.elapsed() < HANDSHAKE_TIME => self.callers.push_back(caller),
            Verdict::Incomplete => {}
            Verdict::Accepted(response) => self.viewer = Some(Viewer::new(caller.socket, response)),
            // It fits any socket's empty buffer.
            Verdict::Refused(response) => drop(caller.socket.write_all(response.as_bytes())),
        }
    }
}

struct Viewer {
    socket: TcpStream,
    input: Vec<u8>,
    output: Vec<u8>,
    link: Link,
    notes: Receiver<Note>,
    charts: BTreeMap<u64, (Summary, Weak<()>)>,
    last_survey: Instant,
}

fn new_link(wish: Wish) -> (Link, Receiver<Note>) {
    static EPOCHS: AtomicU64 = AtomicU64::new(0);
    let (notes, receiver) = sync_channel(QUEUED_NOTES);
    (Link { epoch: EPOCHS.fetch_add(1, Ordering::Relaxed), wish: Arc::new(wish), notes }, receiver)
}

impl Viewer {
    fn new(socket: TcpStream, response: String) -> Self {
        let (link, notes) = new_link(Wish::default());
        set_link(Some(link.clone()));
        let (input, output, charts) = (Vec::new(), response.into_bytes(), BTreeMap::new());
        Self { socket, input, output, link, notes, charts, last_survey: Instant::now() }
    }

    /// An error ends the connection.
    fn serve(&mut self) -> io::Result<()> {
        self.read_wishes()?;
        for _ in 0..QUEUED_NOTES {
            let Some(note) = (self.output.len() < BACKLOG_BYTES).then(|| self.notes.try_recv().ok()).flatten() else {
                break;
            };
            self.pass_on(note)?;
        }
        if self.output.len() < BACKLOG_BYTES && self.last_survey.elapsed() >= SURVEY_PERIOD {
            self.charts.retain(|_, (_, life)| life.strong_count() > 0);
            self.say(&Message::Charts(self.charts.values().map(|(summary, _)| summary.clone()).collect()))?;
            self.last_survey = Instant::now();
            ask_for_survey();
        }
        self.flush()
    }

    fn read_wishes(&mut self) -> io::Result<()> {
        receive(&self.socket, &mut self.input, 2 * WISH_BYTES)?;
        let (mut rest, mut wishes) = (&self.input[..], Vec::new());
        while let Some(wish) = read_frame::<Wish>(&mut rest, WISH_BYTES)? {
            wishes.push(wish);
        }
        self.input = rest.to_vec();
        for wish in wishes {
            if (wish.chart, wish.instance) == (self.link.wish.chart, self.link.wish.instance) {
                self.link.wish = Arc::new(wish);
            } else {
                (self.link, self.notes) = new_link(wish);
            }
            set_link(Some(self.link.clone()));
        }
        Ok(())
    }

    fn pass_on(&mut self, note: Note) -> io::Result<()> {
        match note {
            Note::Summary(summary, life) => {
                self.charts.insert(summary.id, (summary, life));
                Ok(())
            }
            Note::Definition(program, rest) => {
                self.say(&Message::Definition(Definition { program: program.to_bytes(), ..rest }))
            }
            Note::Message(message) => self.say(&message),
        }
    }

    fn say(&mut self, message: &Message) -> io::Result<()> {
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
