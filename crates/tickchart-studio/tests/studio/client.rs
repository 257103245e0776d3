//! Stands in for the page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::{Value as Json, json};
use tempfile::TempDir;
use tickchart::LoadOptions;
use tickchart_studio::Studio;

pub const PATIENCE: Duration = Duration::from_secs(120);

pub fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples")
}

pub fn example(name: &str) -> String {
    fs::read_to_string(examples().join(name)).unwrap()
}

/// The port and the token of an address.
pub fn split_address(address: &str) -> (u16, String) {
    let (port, token) = address.strip_prefix("http://127.0.0.1:").unwrap().split_once('/').unwrap();
    (port.parse().unwrap(), token.trim_end_matches('/').to_owned())
}

pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: String,
    pub socket: BufReader<TcpStream>,
}

/// Sends `request` as it is.
pub fn exchange(port: u16, request: &str) -> Reply {
    let mut socket = TcpStream::connect(("127.0.0.1", port)).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket.write_all(request.as_bytes()).unwrap();
    let (mut socket, mut head) = (BufReader::new(socket), String::new());
    while !head.ends_with("\r\n\r\n") {
        assert!(socket.read_line(&mut head).unwrap() > 0, "no answer to {request:?}");
    }
    let length = head.lines().find_map(|line| line.strip_prefix("Content-Length: ")).unwrap_or("0");
    let mut body = vec![0; length.parse().unwrap()];
    socket.read_exact(&mut body).unwrap();
    Reply { status: head[9..12].parse().unwrap(), head, body: String::from_utf8(body).unwrap(), socket }
}

pub struct Client {
    pub port: u16,
    pub token: String,
    pub folder: TempDir,
}

impl Client {
    pub fn serve(studio: Studio, folder: TempDir) -> Self {
        let server = studio.bind(0).unwrap();
        let (port, token) = split_address(&server.address());
        thread::spawn(move || server.serve());
        Self { port, token, folder }
    }

    /// Simulates the first of these files.
    pub fn of_files(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        Self::serve(Studio::simulate(&folder.path().join(files[0].0), &LoadOptions::default(), 1.0).unwrap(), folder)
    }

    pub fn of_example(name: &str) -> Self {
        Self::of_files(&[(name, &example(name))])
    }

    pub fn post(&self, path: &str, body: &str) -> Result<Json, String> {
        let Self { port, token, .. } = self;
        let head = format!("POST /{token}/{path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nContent-Length: {}", body.len());
        let reply = exchange(*port, &format!("{head}\r\n\r\n{body}"));
        if reply.status == 200 { Ok(serde_json::from_str(&reply.body).unwrap()) } else { Err(reply.body) }
    }

    pub fn command(&self, command: Json) -> Result<Json, String> {
        self.post("command", &command.to_string())
    }

    /// One tick of a second.
    pub fn step(&self, inputs: Json) -> View {
        self.command(json!({"do": "step", "count": 1, "dt": 1, "inputs": inputs})).unwrap();
        self.view()
    }

    pub fn seek(&self, frame: u64) -> View {
        self.command(json!({"do": "seek", "frame": frame})).unwrap();
        self.view()
    }

    pub fn view(&self) -> View {
        View(self.post("view", "{}").unwrap())
    }

    /// Calls `meanwhile` until the view is as wanted.
    pub fn until(&self, mut meanwhile: impl FnMut(), is_wanted: impl Fn(&View) -> bool) -> View {
        let deadline = Instant::now() + PATIENCE;
        loop {
            meanwhile();
            let view = self.view();
            if is_wanted(&view) {
                return view;
            }
            assert!(Instant::now() < deadline, "it stays at {} with {}", view.0["frame"], view.0["game"]);
            thread::sleep(Duration::from_millis(20));
        }
    }

    /// Saves a file, and waits for the studio to have its text.
    pub fn edit(&self, name: &str, text: &str) -> View {
        fs::write(self.folder.path().join(name), text).unwrap();
        self.until(|| (), |view| items(&view.0["document"]["files"]).any(|file| file["text"] == text))
    }

    pub fn saved_test(&self) -> Result<String, String> {
        self.post("test", "").map(|answer| answer["text"].as_str().unwrap().to_owned())
    }
}

pub fn items(list: &Json) -> impl Iterator<Item = &Json> {
    list.as_array().into_iter().flatten()
}

pub struct View(pub Json);

impl View {
    pub fn table(&self, name: &str) -> &Json {
        &self.0["document"]["chart"][name]
    }

    fn state_name(&self, id: &Json) -> &str {
        self.table("states")[id.as_u64().unwrap() as usize]["name"].as_str().unwrap()
    }

    pub fn active(&self) -> Vec<&str> {
        items(&self.0["frame"]["active"]).map(|id| self.state_name(id)).collect()
    }

    pub fn value(&self, name: &str) -> &Json {
        let index = items(self.table("variables")).position(|variable| variable["name"] == name);
        index.map_or(&Json::Null, |index| &self.0["frame"]["values"][index])
    }

    pub fn frames(&self) -> u64 {
        self.0["history"]["end"].as_u64().unwrap()
    }

    /// `verdict: sentence` for the first transition between two states.
    pub fn why(&self, source: &str, target: &str) -> String {
        let ends = |it: &Json| [&it["source"], &it["target"]].map(|id| self.state_name(id));
        let id = items(self.table("transitions")).position(|transition| ends(transition) == [source, target]).unwrap();
        let explanation = items(&self.0["frame"]["explanations"]).find(|it| it["transition"] == id);
        explanation.map_or("inactive".to_owned(), |it| {
            format!("{}: {}", it["verdict"].as_str().unwrap(), it["sentence"].as_str().unwrap())
        })
    }
}
