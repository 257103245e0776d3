//! Draws every chart that compiles under the given folders, and runs the geometric check on each picture.
//!
//! `cargo run --example check_diagrams -- FOLDER… [--save FOLDER]`

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use tickchart::{LoadOptions, Program, StateId};
use tickchart_diagram::{Direction, DrawOptions, draw, referencing_states};

const EXTENSIONS: [&str; 7] = ["sctx", "scxml", "scmx", "xml", "fsm", "behavior", "tick"];

fn find_charts(path: &Path, charts: &mut Vec<PathBuf>) -> io::Result<()> {
    if fs::metadata(path)?.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| find_charts(&entry?.path(), charts));
    }
    if path.extension().is_some_and(|own| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known))) {
        charts.push(path.to_owned());
    }
    Ok(())
}

/// Host constants come from a `.hostconsts` file beside the chart, as `NAME=VALUE`.
fn compile(path: &Path) -> Option<Program> {
    let constants = fs::read_to_string(path.with_extension("hostconsts")).unwrap_or_default();
    let pairs = constants.lines().filter_map(|line| line.split_once('='));
    let mut options = LoadOptions::default();
    options.defines = pairs.map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned())).collect();
    tickchart::compile_file(path, &options).ok()?.program
}

fn views(program: &Program) -> [(&'static str, DrawOptions); 4] {
    let states = (1..program.outline.states.len()).step_by(2).map(StateId::new);
    let collapsed: BTreeSet<StateId> = referencing_states(program).chain(states).collect();
    let options = DrawOptions::default;
    [
        ("as it is", options()),
        ("partly collapsed", DrawOptions { collapsed, ..options() }),
        ("to the right", DrawOptions { direction: Direction::Right, ..options() }),
        ("downwards", DrawOptions { direction: Direction::Down, ..options() }),
    ]
}

fn flaws(program: &Program, options: &DrawOptions) -> Vec<String> {
    match draw(program, options) {
        Ok(diagram) => {
            let listed = diagram.transitions.iter().filter(|arrow| arrow.points.is_empty() && !arrow.is_targetless);
            listed.map(|arrow| format!("transition {} has no line", arrow.id.0)).chain(diagram.flaws()).collect()
        }
        Err(error) => vec![error.to_string()],
    }
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let (mut arguments, mut charts, mut pictures) = (env::args_os().skip(1).map(PathBuf::from), Vec::new(), None);
    while let Some(path) = arguments.next() {
        match path.to_str() {
            Some("--save") => pictures = Some(arguments.next().ok_or("--save needs a folder")?),
            _ => find_charts(&path, &mut charts).map_err(|error| format!("{}: {error}", path.display()))?,
        }
    }
    charts.sort();
    let (mut drawn, mut flawed) = (0, 0);
    for (path, program) in charts.iter().filter_map(|path| Some((path, compile(path)?))) {
        let mut is_flawed = false;
        for (view, options) in views(&program) {
            for flaw in flaws(&program, &options) {
                println!("{}, {view}: {flaw}", path.display());
                is_flawed = true;
            }
        }
        if let Some((folder, name)) = pictures.as_ref().zip(path.file_name()) {
            fs::create_dir_all(folder)?;
            fs::write(folder.join(name).with_added_extension("svg"), draw(&program, &DrawOptions::default())?.svg())?;
        }
        drawn += 1;
        flawed += usize::from(is_flawed);
    }
    println!("{drawn} charts drawn, {flawed} with flaws; {} do not compile", charts.len() - drawn);
    Ok(if drawn > 0 && flawed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
