use crate::{Folder, LAMP};

#[test]
fn it_lists_what_could_be_lost_with_what_would_keep_it() {
    let renamed = LAMP.replace("On", "Burning").replace("lit", "glows");
    let kept = renamed.replace("state Burning", "@Was \"On\" state Burning").replace("output", "@Was \"lit\" output");
    let folder = Folder::new().with("renamed.sctx", renamed).with("kept.sctx", kept);
    folder.run("build lamp.sctx -o lamp.tick").fine();
    for old in ["lamp.sctx", "lamp.tick"] {
        assert_eq!(
            folder.run(&format!("check-saves {old} kept.sctx")).fine(),
            format!("kept.sctx: every save of {old} loads whole\n")
        );
        let output = folder.run(&format!("check-saves {old} renamed.sctx"));
        output.fails(1, "renamed.sctx:1:9: error: the state `On` is gone");
        for part in ["`@Was \"On\"`", "it was at lamp.sctx:8:9", "`@Was \"lit\"`", "it was at lamp.sctx:5:15"] {
            assert!(output.stderr.contains(part), "{part} is not in {}", output.stderr);
        }
    }
}

#[test]
fn another_chart_or_a_missing_file_is_no_success() {
    let folder = Folder::new().with("torch.sctx", LAMP.replace("Lamp", "Torch"));
    folder.run("check-saves lamp.sctx torch.sctx").fails(1, "torch.sctx:1:9: error: ");
    folder.run("check-saves gone.tick lamp.sctx").fails(2, "error: cannot read gone.tick: ");
}

#[test]
fn a_state_with_a_namesake_is_found_where_it_stayed() {
    let (moved, stayed) = ("initial state A { initial state B state G } state B", "state G");
    let folder = Folder::new()
        .with("old.sctx", format!("scchart C {{ {moved} {stayed} }}"))
        .with("new.sctx", format!("scchart C {{ initial state W {{ {moved} }} {stayed} }}"));
    assert_eq!(folder.run("check-saves old.sctx new.sctx").stdout, "new.sctx: every save of old.sctx loads whole\n");
}
