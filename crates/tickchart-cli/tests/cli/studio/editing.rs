//! What the studio writes for a gesture, and what it leaves alone.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value as Json, json};

use super::client::Client;
use crate::Folder;

const DOOR: &str = "// Tür\nscchart Door {\n  initial state Shut\n}\n";
const LONGER: &str = "// Tür\nscchart Door {\n  initial state Shut\n\n  state Open\n}\n";
const HOUSE: &str = "import \"door\"\n\nscchart House {\n  initial state Front is Door\n}\n";

fn door() -> Client {
    Client::start(Folder::new().with("door.sctx", DOOR), "door.sctx")
}

fn house() -> Client {
    Client::start(Folder::new().with("door.sctx", DOOR).with("house.sctx", HOUSE), "./house.sctx")
}

fn path(client: &Client, name: &str) -> PathBuf {
    client.folder.0.path().join(name)
}

fn text(client: &Client, name: &str) -> String {
    fs::read_to_string(path(client, name)).unwrap()
}

fn chart_in(path: &str) -> Json {
    json!({"kind": "state", "path": path, "line": 2, "column": 9})
}

fn perform(client: &Client, gesture: Json) -> Result<Json, String> {
    client.post("gesture", &json!({"chartRevision": client.view()["chartRevision"], "gesture": gesture}).to_string())
}

fn add_state(client: &Client, path: &str, name: &str) -> Result<Json, String> {
    perform(client, json!({"do": "addState", "parent": chart_in(path), "name": name}))
}

fn rename_door(client: &Client) -> Result<Json, String> {
    perform(client, json!({"do": "rename", "at": chart_in("door.sctx"), "name": "Gate"}))
}

#[test]
fn a_file_stays_as_it_was_saved_and_undo_restores_its_bytes() {
    let ways: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| text.trim_end().into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.chars().map(|letter| u8::try_from(letter).unwrap()).collect(),
    ];
    for saved in ways {
        let client = Client::start(Folder::new().with("door.sctx", saved(DOOR)), "door.sctx");
        let bytes = || fs::read(path(&client, "door.sctx")).unwrap();
        assert_eq!(add_state(&client, "door.sctx", "Open").unwrap()["subject"]["kind"], "state");
        assert_eq!(bytes(), saved(LONGER));
        client.post("undo", "").unwrap();
        assert_eq!(bytes(), saved(DOOR));
        assert_eq!(client.post("undo", "").unwrap_err(), "there is nothing to undo");
        client.post("redo", "").unwrap();
        assert_eq!(bytes(), saved(LONGER));
    }
}

#[test]
fn a_text_that_the_encoding_lacks_is_refused() {
    let bytes: Vec<u8> = DOOR.chars().map(|letter| u8::try_from(letter).unwrap()).collect();
    let client = Client::start(Folder::new().with("door.sctx", &bytes), "door.sctx");
    let gesture = json!({"do": "addItem", "parent": chart_in("door.sctx"), "text": "string sign = \"門\""});
    assert!(perform(&client, gesture).unwrap_err().contains("save it as UTF-8"));
    assert_eq!(fs::read(path(&client, "door.sctx")).unwrap(), bytes);
}

#[test]
fn the_picture_follows_at_once_and_only_once() {
    let client = door();
    let before = client.step();
    add_state(&client, "door.sctx", "Open").unwrap();
    let edited = client.view();
    assert_eq!(edited["document"]["chart"]["states"][2]["name"], "Open");
    assert_eq!(edited["frame"]["ticks"], before["frame"]["ticks"]);

    let revision = |view: &Json| view["chartRevision"].as_u64().unwrap();
    // Nothing shows when the watcher ignores a write. If it is slower than this, the test only proves less.
    std::thread::sleep(std::time::Duration::from_millis(300));
    let saved = LONGER.replace("Tür", "Tor");
    fs::write(path(&client, "new.tmp"), &saved).unwrap();
    fs::rename(path(&client, "new.tmp"), path(&client, "door.sctx")).unwrap();
    assert_eq!(revision(&client.until_shown(&saved)), revision(&edited) + 1);
}

#[test]
fn a_change_made_elsewhere_is_never_overwritten() {
    let client = door();
    add_state(&client, "door.sctx", "Open").unwrap();
    let (seen, elsewhere) = (client.view()["chartRevision"].clone(), LONGER.replace("Open", "Ajar"));
    fs::write(path(&client, "door.sctx"), &elsewhere).unwrap();
    let gesture = json!({"do": "addState", "parent": chart_in("door.sctx"), "name": "Locked"});
    let stale = json!({"chartRevision": seen, "gesture": gesture}).to_string();
    // The first comes before the watcher has noticed, as a rule, and the second after.
    assert!(client.post("gesture", &stale).unwrap_err().contains("meanwhile"));
    client.until_shown(&elsewhere);
    assert!(client.post("gesture", &stale).unwrap_err().contains("meanwhile"));
    assert!(client.post("undo", "").unwrap_err().contains("changed elsewhere"));
    assert_eq!(text(&client, "door.sctx"), elsewhere);

    fs::write(path(&client, "door.sctx"), LONGER).unwrap();
    client.post("undo", "").unwrap();
    assert_eq!(text(&client, "door.sctx"), DOOR);
}

#[test]
fn several_files_change_together_or_not_at_all() {
    for locked in ["door.sctx", "house.sctx"] {
        let client = house();
        let texts = || [text(&client, "door.sctx"), text(&client, "house.sctx")];
        let writable = fs::metadata(path(&client, locked)).unwrap().permissions();
        let mut read_only = writable.clone();
        read_only.set_readonly(true);
        let files = || fs::read_dir(client.folder.0.path()).unwrap().count();
        let count = files();
        fs::set_permissions(path(&client, locked), read_only).unwrap();
        assert!(rename_door(&client).unwrap_err().contains("read-only"));
        assert_eq!((texts(), files()), ([DOOR, HOUSE].map(str::to_owned), count));

        fs::set_permissions(path(&client, locked), writable).unwrap();
        rename_door(&client).unwrap();
        let renamed = texts();
        assert!(renamed[0].contains("scchart Gate") && renamed[1].contains("is Gate"), "{renamed:?}");
        fs::write(path(&client, locked), text(&client, locked) + "// More\n").unwrap();
        let changed = texts();
        client.post("undo", "").unwrap_err();
        assert_eq!(texts(), changed);
    }
}

#[test]
fn a_chart_beside_it_that_uses_its_import_is_not_broken() {
    let client = house();
    fs::write(path(&client, "shed.sctx"), HOUSE.replace("House", "Shed")).unwrap();
    assert!(rename_door(&client).unwrap_err().contains("shed.sctx"));
    assert_eq!(text(&client, "door.sctx"), DOOR);
}

#[test]
fn only_the_chart_and_its_imports_are_read_and_written() {
    let trace = "{\"expect\": {\"active\": [\"Shut\"]}}\n";
    let folder = Folder::new().with("door.sctx", DOOR).with("other.sctx", DOOR).with("door.jsonl", trace);
    let client = Client::start(folder, "door.sctx");
    let refusal = Err("this is not in the chart or its imports".to_owned());
    assert_eq!(add_state(&client, "other.sctx", "Open"), refusal);
    assert_eq!(client.post("parts", &json!({"spot": chart_in("other.sctx")}).to_string()), refusal);
    assert_eq!(client.post("parts", r#"{"spot": ["state", "other.sctx", 2, 9]}"#), refusal);

    let shut = json!({"kind": "state", "path": "door.sctx", "line": 3, "column": 17});
    let answer = perform(&client, json!({"do": "rename", "at": shut, "name": "Closed"})).unwrap();
    assert!(answer["notes"].to_string().contains("door.jsonl"), "{answer}");
    assert_eq!([text(&client, "other.sctx"), text(&client, "door.jsonl")], [DOOR, trace]);
}

#[test]
fn what_cannot_be_edited_is_refused_with_the_reason() {
    let folder = || Folder::new().with("door.sctx", DOOR).with("broken.sctx", "scchart {");
    let built = folder();
    built.command("build door.sctx -o door.tick").output().unwrap();
    let cases = [
        (folder(), "door.sctx --read-only", "read-only"),
        (folder(), "broken.sctx", "errors"),
        (built, "door.tick", "compiled"),
        (folder().with("door.scxml", "<scxml><state id=\"a\"/></scxml>"), "door.scxml", ".sctx"),
    ];
    for (folder, arguments, reason) in cases {
        let client = Client::start(folder, arguments);
        assert!(add_state(&client, "door.sctx", "Open").unwrap_err().contains(reason), "{arguments}");
        assert_eq!(client.post("can-edit", ""), Ok(json!(reason != "read-only")));
        assert_eq!(text(&client, "door.sctx"), DOOR);
    }
}

#[cfg(unix)]
#[test]
fn a_link_and_the_permissions_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new().with("elsewhere/real.sctx", DOOR);
    let (target, link) = (folder.0.path().join("elsewhere/real.sctx"), folder.0.path().join("door.sctx"));
    fs::set_permissions(&target, fs::Permissions::from_mode(0o664)).unwrap();
    symlink(&target, &link).unwrap();
    let client = Client::start(folder, "door.sctx");
    add_state(&client, "door.sctx", "Open").unwrap();
    assert!(link.is_symlink());
    assert_eq!(text(&client, "elsewhere/real.sctx"), LONGER);
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o664);
}

#[test]
fn seeded_gestures_on_real_charts_are_undone_exactly() {
    let mut random = fastrand::Rng::with_seed(23);
    for name in ["guard.sctx", "player.sctx", "enemy.sctx", "elevator.sctx"] {
        let saved = fs::read_to_string(format!("../../examples/{name}")).unwrap().replace('\n', "\r\n");
        let client = Client::start(Folder::new().with(name, &saved), name);
        let mut versions = vec![saved];
        for number in 0..16 {
            let states = client.view()["document"]["chart"]["states"].as_array().unwrap().clone();
            let [state, other] = [(); 2].map(|()| {
                let at = &random.choice(&states).unwrap()["location"];
                json!({"kind": "state", "path": name, "line": at["line"], "column": at["column"]})
            });
            let new = format!("New{number}");
            let gestures = [
                json!({"do": "addState", "parent": state, "name": new}),
                json!({"do": "rename", "at": state, "name": new}),
                json!({"do": "wrap", "states": [state], "name": new}),
                json!({"do": "move", "state": state, "into": other}),
                json!({"do": "extract", "state": state, "name": new}),
                json!({"do": "addTransition", "source": state, "target": other, "guard": "after(9)", "effects": ""}),
                json!({"do": "addRegion", "parent": state, "name": new}),
                json!({"do": "delete", "at": state}),
            ];
            match perform(&client, gestures[number % 8].clone()).unwrap()["isChanged"] == true {
                true => versions.push(text(&client, name)),
                false => assert_eq!(Some(&text(&client, name)), versions.last()),
            }
        }
        assert!(versions.len() > 5, "{name}");
        for earlier in versions.iter().rev().skip(1) {
            client.post("undo", "").unwrap();
            assert_eq!(text(&client, name), *earlier);
        }
    }
}
