use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use crate::Folder;

#[test]
fn it_prints_the_address_of_its_page_even_for_a_broken_chart() {
    let folder = Folder::new().with("broken.sctx", "scchart {");
    let (mut studio, mut address) = (folder.command("studio broken.sctx").spawn().unwrap(), String::new());
    let mut status = [0; 12];
    let asked = BufReader::new(studio.stdout.take().unwrap()).read_line(&mut address).and_then(|_| {
        let (host, path) = address.trim().trim_start_matches("http://").split_once('/').unwrap_or_default();
        let mut socket = TcpStream::connect(host)?;
        write!(socket, "GET /{path} HTTP/1.1\r\nHost: {host}\r\n\r\n")?;
        socket.read_exact(&mut status)
    });
    studio.kill().and_then(|()| studio.wait()).unwrap();
    asked.unwrap();
    assert!(address.starts_with("http://127.0.0.1:"), "{address}");
    assert_eq!(&status, b"HTTP/1.1 200");
}

#[test]
fn what_keeps_it_from_starting_is_named() {
    let folder = Folder::new().with("broken.sctx", "scchart {").with("odd.jsonl", "{}\n{\"send\": [\"pres\"]}\n");
    folder.run("studio").fails(2, "error: ");
    folder.run("studio missing.sctx").fails(2, "error: cannot read missing.sctx: ");
    folder.run("studio lamp.sctx --trace missing.jsonl").fails(2, "error: cannot read missing.jsonl: ");
    folder.run("studio lamp.sctx --trace odd.jsonl").fails(1, "odd.jsonl:2:11: error: ");
    folder.run("studio broken.sctx --trace odd.jsonl").fails(1, "broken.sctx:1:9: error");
    folder.run("studio --attach elsewhere").fails(2, "error: give the address that the game printed");
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    folder.run(&format!("studio lamp.sctx --port {port}")).fails(2, "error: cannot listen on 127.0.0.1:");
}
