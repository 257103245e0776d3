use std::fs;
use std::path::Path;

use crate::toolchain::{Language, compiler, root, succeed};

pub fn committed() -> String {
    fs::read_to_string(root().join("include/tickchart.h")).unwrap()
}

#[test]
fn the_header_is_current() {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(package.join("cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src(package.join("src/lib.rs")).generate();
    let mut generated = Vec::new();
    bindings.unwrap().write(&mut generated);
    if std::env::var_os("TICKCHART_UPDATE_HEADER").is_some() {
        fs::write(root().join("include/tickchart.h"), &generated).unwrap();
    }
    assert!(committed().as_bytes() == generated, "include/tickchart.h is stale; run scripts/update-header");
}

#[test]
fn the_header_is_c99_without_implicit_padding() {
    succeed(compiler(Language::C99).args(["-Wpadded", "-fsyntax-only", "-x", "c", "include/tickchart.h"]));
}
