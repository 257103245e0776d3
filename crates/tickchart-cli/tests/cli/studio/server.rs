//! Whom the server answers, and with what.

use std::thread;

use serde_json::json;

use super::client::Client;
use crate::Folder;

#[test]
fn it_needs_the_token_and_its_own_host_and_origin() {
    let client = Client::start(Folder::new(), "lamp.sctx");
    let Client { port, token, .. } = &client;
    let status = |path: &str, headers: &str| client.exchange(&format!("GET {path} HTTP/1.1\r\n{headers}\r\n")).status;
    let (page, host) = (format!("/{token}/"), format!("Host: 127.0.0.1:{port}\r\n"));
    assert_eq!(status(&page, &host), 200);
    assert_eq!(status(&page, &format!("Host: localhost:{port}\r\nOrigin: http://localhost:{port}\r\n")), 200);
    for path in ["/", "//", "/main.js", &format!("/{}/", &token[1..]), &format!("/{token}0/"), &format!("/?/{token}/")]
    {
        assert_eq!(status(path, &host), 403, "{path}");
    }
    for headers in [
        format!("Host: example.test:{port}\r\n"),
        format!("Host: 127.0.0.1.example.test:{port}\r\n"),
        "Host: 127.0.0.1\r\n".to_owned(),
        format!("{host}Origin: http://example.test\r\n"),
        format!("{host}Origin: http://127.0.0.1:{}\r\n", port ^ 1),
        format!("{host}Origin: http://127.0.0.1:{port}\r\nOrigin: http://example.test\r\n"),
        format!("{host}Origin: null\r\n"),
    ] {
        assert_eq!(status(&page, &headers), 403, "{headers}");
    }
    assert_eq!([status(&page, ""), status(&page, &format!("{host}{host}"))], [400; 2]);
}

#[test]
fn it_refuses_what_is_malformed_or_too_large_and_goes_on() {
    let client = Client::start(Folder::new(), "lamp.sctx");
    assert_eq!(client.exchange("\u{1}\r\n\r\n").status, 400);
    assert_eq!(client.request("GET", &"x".repeat(9000), "").status, 400);
    assert_eq!(client.request("PUT", "", "").status, 405);
    assert_eq!(client.request("POST", "trace/long.jsonl", &" ".repeat((64 << 20) + 1)).status, 413);
    assert!(client.post("nothing", "").unwrap_err().contains("no request `nothing`"));
    assert!(client.post("attach", "").unwrap_err().contains("not started with --attach"));
    assert_eq!(client.step()["frame"]["number"], 1);
}

#[test]
fn it_serves_no_file_but_the_chart_and_its_imports() {
    let folder = Folder::new()
        .with("main.sctx", "import \"part\"\nscchart Main { initial state Inner is Part }")
        .with("part.sctx", "scchart Part { initial state First }")
        .with("other.sctx", "scchart Unreleased { initial state Boss }")
        .with("other.jsonl", "{}");
    let other = folder.0.path().join("other.sctx");
    let client = Client::start(folder, "main.sctx");
    for path in
        ["other.sctx", "../Cargo.toml", "..%2fCargo.toml", "Cargo.toml", "package.json", &other.to_string_lossy()]
    {
        assert_eq!(client.request("GET", path, "").status, 404, "{path}");
    }
    let by_name = client.post(&format!("trace/{}", other.with_extension("jsonl").display()), "");
    assert!(by_name.unwrap_err().contains("has no ticks"));
    let view = client.view().to_string();
    assert!(view.contains("scchart Part") && !view.contains("Unreleased"));
    let head = client.request("GET", "", "").head;
    assert!(head.contains("content-security-policy: default-src 'none'; script-src 'self';"));
    assert!(head.contains("content-type: text/html; charset=utf-8"));
}

#[test]
fn a_page_that_waits_for_a_change_does_not_hold_up_commands() {
    let client = Client::start(Folder::new(), "lamp.sctx");
    let known = json!({"revision": client.view()["revision"]}).to_string();
    thread::scope(|scope| {
        let waiting = scope.spawn(|| client.post("view", &known).unwrap());
        client.step();
        assert_eq!(waiting.join().unwrap()["frame"]["number"], 1);
    });
}

/// The server's threads have less stack than the main one, which loads the chart.
#[test]
fn the_longest_guard_is_explained_on_the_server_s_threads() {
    let guard = vec!["near"; 2048].join(" || ");
    let chart = format!("scchart Long {{ input bool near initial state A if {guard} go to B state B }}");
    let client = Client::start(Folder::new().with("long.sctx", chart), "long.sctx");
    client.command(json!({"do": "reset"})).unwrap();
    client.step();
    assert_eq!(client.step()["frame"]["explanations"][0]["verdict"], "guard");
}
