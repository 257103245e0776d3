//! `tickchart/studio`.

use serde_json::{Value as Json, json};

use super::editor::Editor;
use super::{COUNTER, MAIN, project};

fn view(editor: &mut Editor, revision: &Json) -> u32 {
    let known = json!({"revision": revision, "chartRevision": 0, "epoch": 0, "end": 0});
    editor
        .request("tickchart/studio", json!({"uri": editor.uri("main.sctx"), "path": "view", "body": known.to_string()}))
}

#[test]
fn a_view_waits_for_the_next_edit_of_an_import_without_holding_up_the_rest() {
    let mut editor = Editor::new(project());
    editor.open("main.sctx", MAIN);
    let first = view(&mut editor, &json!(0));
    let first = editor.response(first)["result"].take();
    assert!(first.to_string().contains("Counting"), "{first}");

    let waiting = view(&mut editor, &first["revision"]);
    let post = json!({"uri": editor.uri("main.sctx"), "path": "dance", "body": ""});
    assert_eq!(editor.refusal("tickchart/studio", post)["message"], "the studio has no request `dance`");
    editor.open("counter.sctx", COUNTER);
    editor.change("counter.sctx", Json::Null, &COUNTER.replace("Counting", "Tallying"));
    let second = editor.response(waiting)["result"].take();
    assert!(second.to_string().contains("Tallying"), "{second}");

    let waiting = view(&mut editor, &second["revision"]);
    editor.notify("tickchart/closeStudio", json!({"uri": editor.uri("main.sctx")}));
    assert_eq!(editor.response(waiting)["error"]["message"], "the studio was closed");
}

#[test]
fn what_is_no_chart_has_no_studio() {
    let mut editor = Editor::new(project());
    let post = json!({"uri": editor.uri("missing.sctx"), "path": "test", "body": ""});
    assert!(editor.refusal("tickchart/studio", post).to_string().contains("missing.sctx is no chart"));
}
