//! As much of HTTP as one page on loopback needs. A body is read only after its head has been let in.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use tickchart::debugger::{is_loopback_host, is_same_token};

const HEAD_BYTES: usize = 32 << 10;
const BODY_BYTES: usize = 64 << 20;
/// For a head, for a body, and for each write.
const PATIENCE: Duration = Duration::from_secs(30);

/// Nothing but the page's own scripts can run, and nothing can leave. The diagram has a style sheet inside it.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self'; \
                      connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub struct Request {
    pub is_post: bool,
    /// What follows `/TOKEN/`, without the query.
    pub path: String,
    pub body: Vec<u8>,
}

pub struct Response {
    pub status: &'static str,
    pub media_type: &'static str,
    pub body: Vec<u8>,
}

impl Response {
    pub fn text(status: &'static str, text: &(impl ToString + ?Sized)) -> Self {
        Self { status, media_type: "text/plain", body: text.to_string().into_bytes() }
    }
}

/// Who may ask.
pub struct Gate {
    pub port: u16,
    pub token: String,
}

impl Gate {
    /// The request without its body, and the body's length.
    fn admit(&self, head: &httparse::Request<'_, '_>) -> Result<(Request, usize), Response> {
        let values = |name: &str| -> Vec<&[u8]> {
            head.headers.iter().filter(|header| header.name.eq_ignore_ascii_case(name)).map(|it| it.value).collect()
        };
        let is_own = |host: &[u8]| match values("origin")[..] {
            [] => true,
            [origin] => origin.strip_prefix(b"http://").is_some_and(|origin| origin.eq_ignore_ascii_case(host)),
            _ => false,
        };
        if !matches!(values("host")[..], [host] if is_loopback_host(host, self.port) && is_own(host)) {
            return Err(Response::text("403 Forbidden", "the studio answers only to its own page, on its own machine"));
        }
        let target = head.path.and_then(|target| target.split('?').next()?.strip_prefix('/')?.split_once('/'));
        let Some((_, path)) = target.filter(|(token, _)| is_same_token(token, &self.token)) else {
            return Err(Response::text("403 Forbidden", "open the whole address that `tickchart studio` printed"));
        };
        if !matches!(head.method, Some("GET" | "POST")) {
            return Err(Response::text("405 Method Not Allowed", "only GET and POST"));
        }
        let length = match values("content-length")[..] {
            [] => Some(0),
            [digits] => str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok()),
            _ => None,
        };
        match length.filter(|_| values("transfer-encoding").is_empty()) {
            Some(length @ ..=BODY_BYTES) => {
                Ok((Request { is_post: head.method == Some("POST"), path: path.to_owned(), body: Vec::new() }, length))
            }
            Some(_) => Err(Response::text("413 Content Too Large", "this is over 64 MiB; open it with --trace")),
            None => Err(Response::text("400 Bad Request", "a body needs one Content-Length")),
        }
    }

    /// Answers the requests of one connection, until one is refused or the other side is done.
    pub fn serve(&self, mut socket: &TcpStream, answer: impl Fn(Request) -> Response) -> io::Result<()> {
        socket.set_nodelay(true)?;
        socket.set_write_timeout(Some(PATIENCE))?;
        let mut input = Vec::new();
        loop {
            let (mut request, length) = match self.read_head(socket, &mut input)? {
                Ok(admitted) => admitted,
                Err(refusal) => return socket.write_all(&encode(&refusal, "close")),
            };
            let deadline = Instant::now() + PATIENCE;
            while input.len() < length {
                read_more(socket, &mut input, deadline)?;
            }
            let rest = input.split_off(length);
            request.body = std::mem::replace(&mut input, rest);
            socket.write_all(&encode(&answer(request), "keep-alive"))?;
        }
    }

    fn read_head(&self, socket: &TcpStream, input: &mut Vec<u8>) -> io::Result<Result<(Request, usize), Response>> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let mut headers = [httparse::EMPTY_HEADER; 64];
            let mut head = httparse::Request::new(&mut headers);
            match head.parse(input) {
                Ok(httparse::Status::Complete(length)) => {
                    let outcome = self.admit(&head);
                    input.drain(..length);
                    return Ok(outcome);
                }
                Ok(httparse::Status::Partial) if input.len() < HEAD_BYTES => read_more(socket, input, deadline)?,
                _ => return Ok(Err(Response::text("400 Bad Request", "this is no HTTP request, or too long a one"))),
            }
        }
    }
}

fn read_more(mut socket: &TcpStream, input: &mut Vec<u8>, deadline: Instant) -> io::Result<()> {
    // A time-out of zero is an error, which is what a deadline that has passed should be.
    socket.set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())))?;
    let mut chunk = [0; 16 << 10];
    match socket.read(&mut chunk) {
        Ok(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
        Ok(length) => input.extend(&chunk[..length]),
        Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
        Err(error) => return Err(error),
    }
    Ok(())
}

fn encode(Response { status, media_type, body }: &Response, connection: &str) -> Vec<u8> {
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {media_type}; charset=utf-8\r\nContent-Length: {}\r\n\
         Connection: {connection}\r\nCache-Control: no-store\r\nContent-Security-Policy: {POLICY}\r\n\
         X-Content-Type-Options: nosniff\r\nReferrer-Policy: same-origin\r\n\
         Cross-Origin-Resource-Policy: same-origin\r\n\r\n",
        body.len()
    );
    [head.as_bytes(), body].concat()
}
