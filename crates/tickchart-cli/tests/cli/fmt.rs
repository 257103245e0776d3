//! `tickchart fmt`.

use crate::Folder;

const UNTIDY: &str = "scchart A {\ninitial state B go to Nowhere\n}";
const TIDY: &str = "scchart A {\n  initial state B\n    go to Nowhere\n}\n";

#[test]
fn a_chart_is_formatted_in_place_even_with_an_unknown_name() {
    let folder = Folder::new().with("a.sctx", UNTIDY.replace('\n', "\r\n"));
    assert_eq!(folder.run("fmt a.sctx").fine(), "");
    assert_eq!(folder.read("a.sctx").unwrap(), TIDY.replace('\n', "\r\n").as_bytes());
}

#[test]
fn a_check_names_each_file_in_a_folder_and_writes_nothing() {
    let folder = (Folder::new().with("ai/a.sctx", UNTIDY).with("ai/tidy.sctx", TIDY).with("ai/c.fsm", "["))
        .with("ai/more/b.BEHAVIOR", "behavior B begin end")
        .with("ai/.cache/c.sctx", UNTIDY);
    let output = folder.run("fmt --check ai");
    let expected = "ai/a.sctx:2:1: error: this file is not formatted\n\
                    ai/more/b.BEHAVIOR:1:1: error: this file is not formatted\n";
    assert_eq!((output.status, output.stderr.replace('\\', "/")), (1, expected.to_owned()));
    assert_eq!(folder.read("ai/a.sctx").unwrap(), UNTIDY.as_bytes());
    folder.run("fmt ai").fine();
    folder.run("fmt --check ai").fine();
    assert_eq!(folder.read("ai/.cache/c.sctx").unwrap(), UNTIDY.as_bytes());
}

#[test]
fn standard_input_goes_to_standard_output() {
    let folder = Folder::new();
    assert_eq!(folder.feed("fmt -", UNTIDY).fine(), TIDY);
    assert_eq!(folder.feed("fmt - --stdin-name b.behavior", "behavior B begin end").fine(), "behavior B\nbegin\nend\n");
    assert_eq!(folder.feed("fmt --check -", TIDY).fine(), "");
    for (arguments, input) in [("fmt --check -", UNTIDY), ("fmt -", "scchart A {\nstate }")] {
        let output = folder.feed(arguments, input);
        output.fails(1, "stdin.sctx:2:");
        assert_eq!(output.stdout, "");
    }
}

#[test]
fn a_syntax_error_is_shown_and_its_file_left_alone() {
    let broken = "scchart A {\ninitial   state }";
    let folder = Folder::new().with("broken.sctx", broken).with("a.sctx", UNTIDY);
    let output = folder.run("fmt broken.sctx a.sctx");
    output.fails(1, "broken.sctx:2:17: error[syntax]: ");
    assert_eq!(output.stderr, folder.run("check broken.sctx").stderr);
    assert_eq!(
        [folder.read("broken.sctx").unwrap(), folder.read("a.sctx").unwrap()],
        [broken.as_bytes(), TIDY.as_bytes()]
    );
}

#[test]
fn other_files_are_refused_by_name() {
    let folder = Folder::new().with("xml/a.scxml", "<scxml/>");
    folder.run("fmt xml/a.scxml").fails(2, "error: cannot format xml/a.scxml: only `.sctx` and `.behavior` files");
    folder.run("fmt xml").fails(2, "error: xml has no .sctx or .behavior file");
    folder.run("fmt missing.sctx").fails(2, "error: cannot read missing.sctx: ");
}

#[test]
fn the_deepest_chart_does_not_overflow_the_stack() {
    let chart = format!("scchart A {{ entry do x = {}1{} }}", "(".repeat(2000), ")".repeat(2000));
    assert_eq!(Folder::new().with("a.sctx", chart).run("fmt a.sctx").fine(), "");
}

#[cfg(unix)]
#[test]
fn links_and_permissions_stay_and_a_tidy_file_is_not_written() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

    let folder = Folder::new().with("real/a.sctx", UNTIDY);
    let [real, link] = ["real/a.sctx", "link.sctx"].map(|name| folder.0.path().join(name));
    symlink(&real, &link).unwrap();
    fs::set_permissions(&real, Permissions::from_mode(0o444)).unwrap();
    folder.run("fmt link.sctx").fails(2, "error: cannot write link.sctx: it is read-only");
    fs::set_permissions(&real, Permissions::from_mode(0o664)).unwrap();
    folder.run("fmt link.sctx").fine();
    let written = real.metadata().unwrap();
    assert!(link.is_symlink() && written.mode() & 0o777 == 0o664);
    assert_eq!(fs::read_to_string(&real).unwrap(), TIDY);
    folder.run("fmt link.sctx").fine();
    assert_eq!(real.metadata().unwrap().ino(), written.ino());
}
