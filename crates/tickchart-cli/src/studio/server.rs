//! Serves the page on loopback, to whoever has the token.

use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use oxhttp::model::header::{CONTENT_TYPE, HOST, ORIGIN};
use oxhttp::model::{Body, HeaderName, HeaderValue, Method, Request, Response, StatusCode};
use oxhttp::{ListeningServer, Server};
use parking_lot::Mutex;
use serde_json::{Value as Json, json};
use tickchart::debugger::{is_same_token, new_token};
use tickchart_studio::page_file;

use super::chart_file::{ChartFile, is_for_editing};
use super::shared::Shared;
use crate::stack::on_deep_stack;

const BODY_BYTES: u64 = 64 << 20;
const MOST_CONNECTIONS: usize = 256;
/// For each read and write. When it runs out on an idle connection, the server writes an error there, which a browser
/// could take for the answer to its next request. So it is longer than browsers keep an idle connection.
const TIMEOUT: Duration = Duration::from_secs(6 * 60);

/// Nothing but the page's own scripts can run, and nothing can leave. The diagram has a style sheet inside it.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self'; \
                      connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const HEADERS: [(&str, &str); 5] = [
    ("cache-control", "no-store"),
    ("content-security-policy", POLICY),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

/// Listens on a loopback port, or on any free one for 0. It gives the page's address, which holds the token.
/// Without an `editable` file it writes nothing.
pub fn start(
    shared: Arc<Shared>,
    editable: Option<Arc<Mutex<ChartFile>>>,
    port: u16,
) -> io::Result<(String, ListeningServer)> {
    // The server does not tell which port it got for 0, so a socket that is closed at once chooses one.
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?.local_addr()?;
    let site = Site { shared, editable, port: address.port(), token: new_token()? };
    let page = format!("http://{address}/{}/", site.token);
    let server = Server::new(move |request| site.answer(request))
        .bind(address)
        .with_global_timeout(TIMEOUT)
        .with_max_concurrent_connections(MOST_CONNECTIONS);
    Ok((page, server.spawn()?))
}

struct Site {
    shared: Arc<Shared>,
    editable: Option<Arc<Mutex<ChartFile>>>,
    port: u16,
    token: String,
}

impl Site {
    fn answer(&self, request: &mut Request<Body>) -> Response<Body> {
        if !self.is_from_own_page(request) {
            return refusal(StatusCode::FORBIDDEN, "the studio answers only to its own page, on its own machine");
        }
        let uri = request.uri().clone();
        let parts = uri.path().strip_prefix('/').and_then(|path| path.split_once('/'));
        let Some((_, path)) = parts.filter(|(token, _)| is_same_token(token, &self.token)) else {
            return refusal(StatusCode::FORBIDDEN, "open the whole address that `tickchart studio` printed");
        };
        match *request.method() {
            Method::GET => match page_file(path) {
                Some(file) => response(StatusCode::OK, file.media_type, file.text),
                None => refusal(StatusCode::NOT_FOUND, "the studio has nothing of that name"),
            },
            Method::POST => self.post(path, request.body_mut()),
            _ => refusal(StatusCode::METHOD_NOT_ALLOWED, "only GET and POST"),
        }
    }

    /// `Host` gives away a web page whose own name resolves to loopback, and `Origin` gives away any other.
    fn is_from_own_page(&self, request: &Request<Body>) -> bool {
        let all = |name| request.headers().get_all(name).iter().map(HeaderValue::as_bytes).collect::<Vec<_>>();
        let [host] = all(HOST)[..] else { return false };
        let is_named = |name: &str| {
            host.eq_ignore_ascii_case(format!("{name}:{}", self.port).as_bytes())
                || self.port == 80 && host.eq_ignore_ascii_case(name.as_bytes())
        };
        let own_origin = [b"http://", host].concat();
        (is_named("127.0.0.1") || is_named("localhost"))
            && all(ORIGIN).iter().all(|origin| origin.eq_ignore_ascii_case(&own_origin))
    }

    fn post(&self, path: &str, body: &mut Body) -> Response<Body> {
        let mut bytes = Vec::new();
        match body.take(BODY_BYTES + 1).read_to_end(&mut bytes) {
            Ok(length) if length as u64 <= BODY_BYTES => {}
            Ok(_) => return refusal(StatusCode::PAYLOAD_TOO_LARGE, "this is over 64 MiB; open it with --trace"),
            Err(error) => return refusal(StatusCode::BAD_REQUEST, &error.to_string()),
        }
        let outcome = match path {
            "attach" => self.shared.attach(&String::from_utf8_lossy(&bytes)).map(|()| json!({})),
            "can-edit" => Ok(json!(self.editable.is_some())),
            _ if is_for_editing(path) => self.edit(path, &bytes),
            _ => tickchart_studio::Request::parse(path, &bytes)
                .and_then(|request| self.shared.answer(request))
                .map_err(|error| error.to_string()),
        };
        match outcome {
            Ok(json) => response(StatusCode::OK, "application/json", json.to_string()),
            Err(reason) => refusal(StatusCode::UNPROCESSABLE_ENTITY, &reason),
        }
    }

    fn edit(&self, path: &str, body: &[u8]) -> Result<Json, String> {
        let chart = self.editable.as_ref().ok_or("this studio is read-only")?;
        on_deep_stack(|| chart.lock().edit(&self.shared, path, body))?
    }
}

fn refusal(status: StatusCode, reason: &str) -> Response<Body> {
    response(status, "text/plain", reason.to_owned())
}

fn response(status: StatusCode, media_type: &str, body: impl Into<Body>) -> Response<Body> {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    let headers = response.headers_mut();
    headers.extend(HEADERS.map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value))));
    headers.extend(format!("{media_type}; charset=utf-8").parse().map(|value: HeaderValue| (CONTENT_TYPE, value)));
    response
}
