//! Starts `tickchart studio`, and stands in for its page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use crate::Folder;

const TIMEOUT: Duration = Duration::from_secs(120);

pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: String,
}

pub struct Client {
    pub port: u16,
    pub token: String,
    pub folder: Folder,
    studio: Child,
}

impl Client {
    pub fn start(folder: Folder, arguments: &str) -> Self {
        let mut studio = folder.command(&format!("studio {arguments}")).stderr(Stdio::null()).spawn().unwrap();
        let mut address = String::new();
        BufReader::new(studio.stdout.take().unwrap()).read_line(&mut address).unwrap();
        let (port, token) = address.strip_prefix("http://127.0.0.1:").unwrap().split_once('/').unwrap();
        Self { port: port.parse().unwrap(), token: token.strip_suffix("/\n").unwrap().to_owned(), folder, studio }
    }

    /// Sends `request` as it is.
    pub fn exchange(&self, request: &str) -> Reply {
        let mut socket = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        socket.set_read_timeout(Some(TIMEOUT)).unwrap();
        socket.write_all(request.as_bytes()).unwrap();
        let (mut socket, mut head) = (BufReader::new(socket), String::new());
        while !head.ends_with("\r\n\r\n") {
            assert!(socket.read_line(&mut head).unwrap() > 0, "no answer to {request:.200}");
        }
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
        let mut body = vec![0; length.parse().unwrap()];
        socket.read_exact(&mut body).unwrap();
        Reply { status: head[9..12].parse().unwrap(), head, body: String::from_utf8(body).unwrap() }
    }

    pub fn request(&self, method: &str, path: &str, body: &str) -> Reply {
        let (Self { port, token, .. }, length) = (self, body.len());
        let headers = format!("Host: 127.0.0.1:{port}\r\nContent-Length: {length}\r\n");
        self.exchange(&format!("{method} /{token}/{path} HTTP/1.1\r\n{headers}\r\n{body}"))
    }

    pub fn post(&self, path: &str, body: &str) -> Result<Json, String> {
        let reply = self.request("POST", path, body);
        if reply.status == 200 { Ok(serde_json::from_str(&reply.body).unwrap()) } else { Err(reply.body) }
    }

    pub fn command(&self, command: Json) -> Result<Json, String> {
        self.post("command", &command.to_string())
    }

    pub fn view(&self) -> Json {
        self.post("view", "{}").unwrap()
    }

    pub fn step(&self) -> Json {
        self.command(json!({"do": "step", "count": 1, "dt": 1, "inputs": {}})).unwrap();
        self.view()
    }

    /// Calls `meanwhile` until the view is as wanted.
    #[track_caller]
    pub fn until(&self, mut meanwhile: impl FnMut(), is_wanted: impl Fn(&Json) -> bool) -> Json {
        let deadline = Instant::now() + TIMEOUT;
        loop {
            meanwhile();
            let view = self.view();
            if is_wanted(&view) {
                return view;
            }
            assert!(Instant::now() < deadline, "it stays at {} with {}", view["frame"], view["game"]);
            thread::sleep(Duration::from_millis(20));
        }
    }

    /// Waits until the page shows a file with this text.
    #[track_caller]
    pub fn until_shown(&self, text: &str) -> Json {
        self.until(|| (), |view| items(&view["document"]["files"]).any(|file| file["text"] == text))
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.studio.kill().and_then(|()| self.studio.wait());
    }
}

pub fn items(list: &Json) -> impl Iterator<Item = &Json> {
    list.as_array().into_iter().flatten()
}
