//! An editor's side of the protocol.

use std::collections::VecDeque;
use std::io::{BufReader, Write};
use std::process::{Child, ChildStdin};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::Message;
use serde_json::{Value as Json, json};
use url::Url;

use crate::Folder;

/// Only there to turn a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor {
    pub folder: Folder,
    server: Child,
    input: Option<ChildStdin>,
    /// It reads no further than the test does, so a large message keeps the server waiting.
    output: Receiver<Json>,
    /// The messages that were passed over.
    pub unread: VecDeque<Json>,
    last_id: u32,
    pub version: u32,
}

/// The position of the first `needle` in a text of ASCII, or of the `|` in that.
pub fn position(text: &str, needle: &str) -> Json {
    let before = &text[..text.find(&needle.replace('|', "")).unwrap() + needle.find('|').unwrap_or(0)];
    json!({"line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().len()})
}

pub fn range(line: u32, start: u32, end: u32) -> Json {
    json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}})
}

/// The values of one key in a list of objects.
pub fn each<'a>(list: &'a Json, key: &str) -> Vec<&'a Json> {
    list.as_array().unwrap().iter().map(|item| &item[key]).collect()
}

/// A text of ASCII after edits that come in its order.
pub fn edited(text: &str, edits: &Json) -> String {
    let offset = |at: &Json| {
        let lines = text.split_inclusive('\n').take(at["line"].as_u64().unwrap() as usize);
        lines.map(str::len).sum::<usize>() + at["character"].as_u64().unwrap() as usize
    };
    edits.as_array().unwrap().iter().rev().fold(text.to_owned(), |mut changed, edit| {
        let range = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
        changed.replace_range(range, edit["newText"].as_str().unwrap());
        changed
    })
}

impl Editor {
    /// Before `initialize`.
    pub fn spawn(folder: Folder) -> Self {
        let mut server = folder.command("lsp --stdio").stderr(std::process::Stdio::inherit()).spawn().unwrap();
        let (input, mut stdout) = (server.stdin.take(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, output) = mpsc::sync_channel(0);
        std::thread::spawn(move || {
            while Message::read(&mut stdout).unwrap().is_some_and(|message| sender.send(json!(message)).is_ok()) {}
        });
        Self { folder, server, input, output, unread: VecDeque::new(), last_id: 0, version: 0 }
    }

    pub fn new(folder: Folder) -> Self {
        Self::with(folder, json!({}), json!({}))
    }

    pub fn with(folder: Folder, capabilities: Json, options: Json) -> Self {
        let mut editor = Self::spawn(folder);
        let root = editor.uri("");
        editor.ask(
            "initialize",
            json!({"rootUri": root, "capabilities": capabilities, "initializationOptions": options}),
        );
        editor.notify("initialized", json!({}));
        editor
    }

    /// A name with a colon is a URI already.
    pub fn uri(&self, name: &str) -> String {
        if name.contains(':') {
            name.into()
        } else {
            Url::from_file_path(self.folder.0.path().join(name)).unwrap().into()
        }
    }

    pub fn file(&self, name: &str) -> Json {
        json!({"textDocument": {"uri": self.uri(name)}})
    }

    pub fn at(&self, name: &str, position: Json) -> Json {
        json!({"textDocument": {"uri": self.uri(name)}, "position": position})
    }

    pub fn write(&mut self, body: impl AsRef<[u8]>) {
        let header = format!("Content-Length: {}\r\n\r\n", body.as_ref().len());
        self.input.as_mut().unwrap().write_all(&[header.as_bytes(), body.as_ref()].concat()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Json) {
        self.write(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// Gives the request's id.
    pub fn request(&mut self, method: &str, params: Json) -> u32 {
        self.last_id += 1;
        self.write(json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).to_string());
        self.last_id
    }

    pub fn reply(&mut self, request: &Json, result: Json) {
        self.write(json!({"jsonrpc": "2.0", "id": request["id"], "result": result}).to_string());
    }

    /// The first message that `fits`.
    #[track_caller]
    pub fn take(&mut self, fits: impl Fn(&Json) -> bool) -> Json {
        while !self.unread.iter().any(&fits) {
            let message = self.output.recv_timeout(PATIENCE);
            assert!(message.is_ok(), "{message:?} after {:.2000}", json!(self.unread).to_string());
            self.unread.extend(message);
        }
        self.unread.remove(self.unread.iter().position(fits).unwrap()).unwrap()
    }

    #[track_caller]
    pub fn hear(&mut self, method: &str) -> Json {
        self.take(|message| message["method"] == method)
    }

    #[track_caller]
    pub fn response(&mut self, id: u32) -> Json {
        self.take(|message| message["id"] == id && message["method"].is_null())
    }

    /// The result.
    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Json) -> Json {
        let id = self.request(method, params);
        let mut response = self.response(id);
        assert_eq!(response["error"], Json::Null);
        response["result"].take()
    }

    /// The error.
    #[track_caller]
    pub fn refusal(&mut self, method: &str, params: Json) -> Json {
        let id = self.request(method, params);
        self.response(id)["error"].take()
    }

    pub fn open_as(&mut self, name: &str, language: &str, text: &str) {
        self.version += 1;
        let item = json!({"uri": self.uri(name), "languageId": language, "version": self.version, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": item}));
    }

    pub fn open(&mut self, name: &str, text: &str) {
        self.open_as(name, "plaintext", text);
    }

    /// Without a range, it replaces the whole text.
    pub fn change(&mut self, name: &str, range: Json, text: &str) {
        self.version += 1;
        let change = if range.is_null() { json!({"text": text}) } else { json!({"range": range, "text": text}) };
        let file = json!({"uri": self.uri(name), "version": self.version});
        self.notify("textDocument/didChange", json!({"textDocument": file, "contentChanges": [change]}));
    }

    /// The next ones of that file.
    #[track_caller]
    pub fn diagnostics(&mut self, name: &str) -> Json {
        let uri = self.uri(name);
        let fits = |it: &Json| it["method"] == "textDocument/publishDiagnostics" && it["params"]["uri"] == uri;
        self.take(fits)["params"]["diagnostics"].take()
    }

    /// Those of the latest edit.
    #[track_caller]
    pub fn latest_diagnostics(&mut self) -> Json {
        let version = self.version;
        self.take(|message| message["params"]["version"] == version)["params"]["diagnostics"].take()
    }

    /// Closes standard input, and gives the exit status.
    pub fn end(mut self) -> Option<i32> {
        self.input = None;
        while self.output.recv_timeout(PATIENCE).is_ok() {}
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}
