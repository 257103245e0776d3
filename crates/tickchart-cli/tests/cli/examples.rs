//! The charts in `examples/`, of every format.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use crate::{Folder, json_lines};

const FORMATS: [&str; 5] = ["sctx", "scxml", "scmx", "fsm", "behavior"];

/// Sorted by name.
fn examples(format: &str) -> Vec<PathBuf> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").read_dir().unwrap();
    let mut charts: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    charts.retain(|chart| chart.extension().is_some_and(|extension| extension == format));
    charts.sort();
    assert!(!charts.is_empty(), "there is no example of a .{format} file");
    charts
}

/// A folder with a format's first example and its trace, and the name that the chart has there.
fn first_example(format: &str) -> (Folder, String) {
    let (chart, name) = (examples(format).remove(0), format!("chart.{format}"));
    let [text, trace] = [format, "jsonl"].map(|extension| std::fs::read(chart.with_extension(extension)).unwrap());
    (Folder::new().with(&name, text).with("chart.jsonl", trace), name)
}

#[test]
fn every_example_passes_its_trace_on_both_executors_without_a_warning() {
    let folder = Folder::new();
    for chart in FORMATS.into_iter().flat_map(examples) {
        for backend in ["lanes", "scalar"] {
            let output = folder.command(&format!("test --backend {backend}")).arg(&chart).output().unwrap();
            let stderr = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success() && stderr.is_empty(), "{} on {backend}:\n{stderr}", chart.display());
        }
    }
}

#[test]
fn every_command_takes_every_format_and_its_compiled_file() {
    for format in FORMATS {
        let (folder, source) = first_example(format);
        folder.run(&format!("build {source} -o chart.tick")).fine();
        folder.run(&format!("test {source} --backend native")).fine();
        for command in ["check", "test", "describe", "dump", "run --json --inputs chart.jsonl"] {
            let [first, second] = [&source, "chart.tick"].map(|file| folder.run(&format!("{command} {file}")).fine());
            assert_eq!(first, second, "{command} {source}");
        }
        folder.run(&format!("draw {source} -o chart.svg")).fine();
        assert!(String::from_utf8(folder.read("chart.svg").unwrap()).unwrap().contains("data-state="), "{source}");
        let refuted = folder.run(&format!("verify {source} --invariant false --trace found.jsonl"));
        assert!(refuted.status == 1 && folder.read("found.jsonl").is_some(), "{source}: {refuted:#?}");
        for language in ["c", "c --native", "cpp", "csharp", "gdscript", "unreal"] {
            let output = language.replace(' ', "");
            folder.run(&format!("gen {language} {source} -o {output}")).fine();
            assert!(folder.0.path().join(output).read_dir().unwrap().count() > 0, "{language} for {source}");
        }
    }
}

fn bench(folder: &Folder, arguments: &str) -> Json {
    json_lines(&folder.run(&format!("bench --json {arguments}")).fine()).remove(0)
}

#[test]
fn bench_keeps_a_crowd_of_every_format_spread_over_its_states() {
    for format in FORMATS {
        let (folder, source) = first_example(format);
        let result = bench(&folder, &format!("{source} --instances 200 --ticks 100"));
        let shares: Vec<f64> =
            result["occupancy"].as_object().unwrap().values().map(|it| it.as_f64().unwrap()).collect();
        assert!(shares.len() > 1 && shares.iter().all(|share| *share > 0.0), "{source}: {result}");
        assert!(result["moving"].as_f64().unwrap() > 0.0, "{source}: {result}");
    }
}

#[test]
fn bench_finds_the_numbers_that_guards_wait_for() {
    let state = |number, name, comparison, target| {
        let condition = format!("CONDITION_0_VAR=x\nCONDITION_0_FUNC={comparison}\nCONDITION_0_VAL=-7000\n");
        format!("[STATE_{number}]\nSTATE={name}\n{condition}OUTPUT_STATE_0={target}\n")
    };
    let folder = Folder::new().with("flip.fsm", state(0, "A", "<", "B") + &state(1, "B", "<", "A"));
    // One value in three is below the bound, and there an instance moves in each tick.
    let moving = bench(&folder, "flip.fsm --instances 500 --ticks 1")["moving"].as_f64().unwrap();
    assert!((0.25..0.42).contains(&moving), "{moving}");
}

#[test]
fn bench_does_the_same_work_on_any_number_of_threads() {
    let (folder, source) = first_example("fsm");
    let [one, many] =
        [1, 8].map(|threads| bench(&folder, &format!("{source} --instances 1100 --ticks 1 --threads {threads}")));
    assert!(one["threads"] == 1 && many["threads"] == 2, "{one}\n{many}");
    assert_eq!(one["occupancy"], many["occupancy"]);
}
