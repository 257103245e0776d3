//! Who may connect. A viewer opens with an HTTP upgrade, so that a browser gets a refusal that it can show.

use std::io;

use super::protocol::UPGRADE;

/// The longest request that is read.
pub(super) const REQUEST_BYTES: usize = 8192;

/// 128 random bits in hexadecimal.
#[cfg(not(target_family = "wasm"))]
pub fn new_token() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(format!("no random numbers for a token: {error}")))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// There are no sockets either.
#[cfg(target_family = "wasm")]
pub fn new_token() -> io::Result<String> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Takes the same time wherever the two differ.
pub fn is_same_token(given: &str, token: &str) -> bool {
    let difference = given.bytes().zip(token.bytes()).fold(0, |all, (a, b)| std::hint::black_box(all | (a ^ b)));
    given.len() == token.len() && difference == 0
}

/// Whether a `Host` header names this machine's `port`. A web page whose own name resolves to loopback fails this.
pub fn is_loopback_host(host: &[u8], port: u16) -> bool {
    let is_named = |name: &str| {
        host.eq_ignore_ascii_case(format!("{name}:{port}").as_bytes())
            || port == 80 && host.eq_ignore_ascii_case(name.as_bytes())
    };
    is_named("127.0.0.1") || is_named("localhost")
}

pub(super) enum Verdict {
    Incomplete,
    /// With the response.
    Accepted(String),
    /// With the response.
    Refused(String),
}

fn refuse(status: &str, text: &str) -> Verdict {
    let headers = "Content-Type: text/plain\r\nX-Content-Type-Options: nosniff\r\nConnection: close";
    Verdict::Refused(format!("HTTP/1.1 {status}\r\n{headers}\r\nContent-Length: {}\r\n\r\n{text}", text.len()))
}

pub(super) fn judge(bytes: &[u8], port: u16, token: &str) -> Verdict {
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut request = httparse::Request::new(&mut headers);
    match request.parse(bytes) {
        Ok(httparse::Status::Complete(_)) => {}
        Ok(httparse::Status::Partial) if bytes.len() < REQUEST_BYTES => return Verdict::Incomplete,
        _ => return refuse("400 Bad Request", "this is no HTTP request, or too long a one"),
    }
    let values = |name: &str| -> Vec<&[u8]> {
        request.headers.iter().filter(|header| header.name.eq_ignore_ascii_case(name)).map(|h| h.value).collect()
    };
    if !matches!(values("host")[..], [host] if is_loopback_host(host, port)) || !values("origin").is_empty() {
        return refuse("403 Forbidden", "the game answers only to programs on its own machine, and to no web page");
    }
    if !request.path.and_then(|path| path.strip_prefix('/')).is_some_and(|given| is_same_token(given, token)) {
        return refuse("403 Forbidden", "the token is wrong; the game prints a new address each time that it starts");
    }
    match values("upgrade")[..] {
        [name] if name == UPGRADE.as_bytes() && request.method == Some("GET") => Verdict::Accepted(format!(
            "HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: {UPGRADE}\r\n\r\n"
        )),
        [] => refuse(
            "426 Upgrade Required",
            &format!("To look into this game, run:\n\n    tickchart studio --attach http://127.0.0.1:{port}/{token}\n"),
        ),
        _ => refuse("426 Upgrade Required", &format!("the game speaks {UPGRADE}; use the studio of its Tickchart")),
    }
}
