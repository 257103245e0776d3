//! `tickchart-web-bindings MODULE FOLDER` does what `wasm-bindgen --target web` does. That tool must have the very
//! version of the library, and here `Cargo.lock` sees to it.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, folder] = &arguments[..] else { return Err("give a module and a folder".into()) };
    let mut bindgen = Bindgen::new();
    // Cargo's `strip` would also take away the list of features, which this reads.
    bindgen.remove_name_section(true).remove_producers_section(true);
    Ok(bindgen.input_path(module).out_name("tickchart").web(true)?.typescript(true).generate(folder)?)
}
