//! `tickchart studio`: its server, its file watcher and its connection to a game.

mod attach;
mod client;
mod editing;
mod server;
mod watcher;

use std::net::TcpListener;

use crate::Folder;
use client::Client;

#[test]
fn it_prints_the_address_of_its_page_even_for_a_broken_chart() {
    let client = Client::start(Folder::new().with("broken.sctx", "scchart {"), "broken.sctx");
    assert_eq!(client.request("GET", "", "").status, 200);
    assert_eq!(client.view()["document"]["problems"][0]["isError"], true);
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
