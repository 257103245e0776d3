//! The ways in which a chart's files change.

use std::fs;

use super::client::{Client, items};
use crate::Folder;

fn part(state: &str) -> String {
    format!("scchart Part {{ initial state {state} }}")
}

fn importing(path: &str) -> String {
    format!("import \"{path}\"\nscchart Main {{ initial state Inner is Part }}")
}

#[test]
fn a_save_is_noticed_in_place_and_by_renaming() {
    let client = Client::start(Folder::new().with("part.sctx", part("First")), "part.sctx");
    let path = |name: &str| client.folder.0.path().join(name);
    for state in ["Renamed", "RenamedAgain"] {
        fs::write(path("part.tmp"), part(state)).unwrap();
        fs::rename(path("part.tmp"), path("part.sctx")).unwrap();
        client.until_shown(&part(state));
    }
    fs::write(path("part.sctx"), part("InPlace")).unwrap();
    assert_eq!(client.until_shown(&part("InPlace"))["document"]["chart"]["states"][1]["name"], "InPlace");
}

#[test]
fn a_chart_comes_back_after_its_folder_was_removed() {
    let client = Client::start(Folder::new().with("charts/part.sctx", part("First")), "charts/part.sctx");
    let folder = client.folder.0.path().join("charts");
    fs::remove_dir_all(&folder).unwrap();
    client.until(|| (), |view| view["document"]["problems"].to_string().contains("cannot read"));
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("part.sctx"), part("Back")).unwrap();
    assert_eq!(items(&client.until_shown(&part("Back"))["document"]["problems"]).count(), 0);
}

#[test]
fn an_import_is_watched_even_before_it_or_its_folder_exists() {
    for import in ["../parts/deep/part", "../parts/deep/*"] {
        let client = Client::start(Folder::new().with("main/main.sctx", importing(import)), "main/main.sctx");
        let folder = client.folder.0.path().join("parts/deep");
        fs::create_dir_all(&folder).unwrap();
        for state in ["First", "Second"] {
            fs::write(folder.join("part.sctx"), part(state)).unwrap();
            client.until_shown(&part(state));
        }
    }
}

#[test]
fn a_new_file_in_an_imported_folder_is_noticed() {
    let folder = Folder::new().with("main.sctx", importing("parts/*"));
    let client = Client::start(folder.with("parts/other.sctx", "scchart Other { initial state A }"), "main.sctx");
    fs::write(client.folder.0.path().join("parts/part.sctx"), part("First")).unwrap();
    client.until_shown(&part("First"));
}

#[cfg(unix)]
#[test]
fn the_target_of_a_link_is_watched() {
    let folder = Folder::new().with("elsewhere/real.sctx", part("First"));
    let target = folder.0.path().join("elsewhere/real.sctx");
    std::os::unix::fs::symlink(&target, folder.0.path().join("part.sctx")).unwrap();
    let client = Client::start(folder, "part.sctx");
    fs::write(target, part("Second")).unwrap();
    client.until_shown(&part("Second"));
}
