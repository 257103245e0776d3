use std::fs;
use std::path::Path;

use crate::toolchain::{Language, compiler, root, succeed};

fn committed() -> String {
    fs::read_to_string(root().join("include/tickchart.h")).unwrap()
}

/// The names of the functions that the header declares.
pub fn functions() -> Vec<String> {
    let header = committed();
    let code = header.lines().filter(|line| !line.starts_with([' ', '/', '#']) && !line.starts_with("typedef"));
    code.filter_map(|line| line.split_once('(')?.0.rsplit([' ', '*']).next()).map(str::to_owned).collect()
}

#[test]
fn the_header_is_current() {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(package.join("cbindgen.toml")).unwrap();
    let source = root().join("crates/tickchart-ffi/src/lib.rs");
    let bindings = cbindgen::Builder::new().with_config(config).with_src(source).generate();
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

#[test]
fn the_cpp_layer_and_the_unreal_plugin_have_every_function() {
    let functions = functions();
    let names: Vec<_> = functions.iter().filter_map(|name| name.strip_prefix("tickchart_")).collect();
    assert!(names.contains(&"tick_all"));
    let read = |path| fs::read_to_string(root().join(path)).unwrap();
    let layer = read("include/tickchart.hpp");
    let layer: Vec<_> = layer.split(|each: char| !each.is_ascii_alphanumeric() && each != '_').collect();
    let table = read("unreal-plugin/Source/TickchartRuntime/Public/TickchartApi.h");
    for name in names {
        // One `set` stands for the typed setters.
        let is_wrapped = name.starts_with("set_input_") || layer.contains(&format!("tickchart_{name}").as_str());
        assert!(is_wrapped, "tickchart.hpp lacks tickchart_{name}");
        assert!(table.contains(&format!("X({name})")), "TickchartApi.h lacks tickchart_{name}");
    }
}
