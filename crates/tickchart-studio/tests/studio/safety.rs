//! Whom the studio's server answers, and with what.

use crate::client::{Client, exchange};

#[test]
fn it_needs_the_token_and_its_own_host_and_origin() {
    let Client { port, token, .. } = &Client::of_example("door.sctx");
    let status = |path: &str, headers: &str| exchange(*port, &format!("GET {path} HTTP/1.1\r\n{headers}\r\n")).status;
    let (page, host) = (format!("/{token}/"), format!("Host: 127.0.0.1:{port}\r\n"));
    assert_eq!(status(&page, &host), 200);
    assert_eq!(status(&page, &format!("Host: localhost:{port}\r\nOrigin: http://localhost:{port}\r\n")), 200);
    for path in ["/", "//", "/main.js", &format!("/{}/", &token[1..]), &format!("/{token}0/"), &format!("/?/{token}/")]
    {
        assert_eq!(status(path, &host), 403, "{path}");
    }
    for headers in [
        String::new(),
        format!("Host: example.test:{port}\r\n"),
        format!("Host: 127.0.0.1.example.test:{port}\r\n"),
        "Host: 127.0.0.1\r\n".to_owned(),
        format!("{host}{host}"),
        format!("{host}Origin: http://example.test\r\n"),
        format!("{host}Origin: http://127.0.0.1:{}\r\n", port ^ 1),
        format!("{host}Origin: null\r\n"),
    ] {
        assert_eq!(status(&page, &headers), 403, "{headers}");
    }
    assert_eq!(status(&page, &format!("{host}Content-Length: 999999999\r\n")), 413);
    assert_eq!(status(&page, &format!("{host}Transfer-Encoding: chunked\r\n")), 400);
    assert_eq!(exchange(*port, "\u{1}\r\n\r\n").status, 400);
}

#[test]
fn it_serves_no_file_but_the_chart_and_its_imports() {
    let client = Client::of_files(&[
        ("main.sctx", "import \"part\"\nscchart Main { initial state Inner is Part }"),
        ("part.sctx", "scchart Part { initial state First }"),
        ("other.sctx", "scchart Unreleased { initial state Boss }"),
        ("other.jsonl", "{}"),
    ]);
    let Client { port, token, folder } = &client;
    let get = |path: &str| exchange(*port, &format!("GET /{token}/{path} HTTP/1.1\r\nHost: localhost:{port}\r\n\r\n"));
    let other = folder.path().join("other.sctx");
    for path in ["other.sctx", "../Cargo.toml", "..%2fCargo.toml", "Cargo.toml", "types.js", &other.to_string_lossy()] {
        assert_eq!(get(path).status, 404, "{path}");
    }
    let by_name = client.post(&format!("trace/{}", other.with_extension("jsonl").display()), "");
    assert!(by_name.unwrap_err().contains("has no ticks"));
    let view = client.view().0.to_string();
    assert!(view.contains("scchart Part") && !view.contains("Unreleased"));
    assert!(get("").head.contains("Content-Security-Policy: default-src 'none'; script-src 'self';"));
}
