use crate::{Folder, LAMP};

#[test]
fn a_built_chart_stands_wherever_its_source_does() {
    let folder = Folder::new().with("lamp.jsonl", "{}\n{\"send\": [\"press\"], \"expect\": {\"active\": [\"On\"]}}");
    assert_eq!(folder.run("build lamp.sctx -o lamp.tick").fine(), "");
    for command in ["check", "run --inputs lamp.jsonl", "test", "describe", "dump"] {
        let [source, built] = ["sctx", "tick"].map(|end| folder.run(&format!("{command} lamp.{end}")).fine());
        assert_eq!(source, built, "{command}");
    }
    folder.run("bench lamp.tick --instances 1 --ticks 1").fine();
    folder.run("build lamp.tick -o again.tick").fine();
    assert_eq!(folder.read("again.tick"), folder.read("lamp.tick"));
}

#[test]
fn host_constants_and_the_precision_are_built_in() {
    let folder = Folder::new().with("c.sctx", "scchart C { output int x = `X` }").with("c.ktrace", "=> x = 4;");
    folder.run("build c.sctx -D X=4 --single-precision -o c.tick").fine();
    folder.run("test c.tick").fine();
    assert!(folder.run("describe c.tick").fine().contains("\"single_precision\": true"));
}

#[test]
fn a_failed_build_loses_nothing() {
    let folder = Folder::new().with("broken.sctx", "scchart {").with("old.tick", "old");
    assert_eq!(folder.run("build broken.sctx -o old.tick").status, 1);
    folder.run("build lamp.sctx -o ./lamp.sctx").fails(2, "error: cannot write ./lamp.sctx: it is one of the chart's");
    folder.run("build lamp.sctx -o nowhere/lamp.tick").fails(2, "error: cannot write nowhere/lamp.tick: ");
    assert_eq!([folder.read("old.tick"), folder.read("lamp.sctx")], [Some(b"old".into()), Some(LAMP.into())]);
}

#[test]
fn a_damaged_file_is_refused() {
    let mut folder = Folder::new();
    folder.run("build lamp.sctx -o lamp.tick").fine();
    let good = folder.read("lamp.tick").unwrap();
    let changed = |at: usize| [&good[..at], &[good[at] ^ 0x40], &good[at + 1..]].concat();
    // Its checksum is right, but its body is no program.
    let mut forged = changed(24);
    let mut hasher = crc32fast::Hasher::new_with_initial(tickchart::program::FORMAT_VERSION);
    hasher.update(&forged[24..]);
    let checksum = hasher.finalize();
    forged[20..24].copy_from_slice(&checksum.to_le_bytes());
    for bytes in [Vec::new(), good[..good.len() / 2].to_vec(), changed(8), changed(good.len() - 1), forged] {
        folder = folder.with("bad.tick", bytes);
        folder.run("run bad.tick").fails(1, "bad.tick:1:1: error: ");
    }
}
