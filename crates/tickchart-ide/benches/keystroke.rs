//! The time from a keystroke to its diagnostics and its completion: `cargo bench -p tickchart-ide --bench keystroke`.

use std::time::Instant;
use std::{fs, io};

use tickchart_ide::{MemoryFiles, TextSize, Workspace, completions, diagnostics};

const TANK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../godot-addon/demo/tanks/charts");

/// Twenty states in each of fifty, each with an action and two transitions.
fn large() -> String {
    let state = |i: usize| {
        let (first, next, far) = (if i == 0 { "initial " } else { "" }, (i + 1) % 20, (i * 7 + 3) % 20);
        format!(
            "{first}state S{i} {{ entry do pose = {i} }}\nif key == {i} do steps++ go to S{next}\nif again go to S{far}\n"
        )
    };
    let inside: String = (0..20).map(state).collect();
    let groups = (0..50).map(|i| format!("state G{i} {{\n{inside}}}\nif key == {} go to G{}\n", 100 + i, (i + 1) % 50));
    format!(
        "scchart Large {{\ninput int key\ninput bool again\noutput int pose, steps\ninitial {}}}",
        groups.collect::<String>()
    )
}

/// Types the last transition of a file again, so that most keystrokes leave the text broken and the last leaves it whole.
fn measure(title: &str, files: &MemoryFiles, path: &str) {
    let mut workspace = Workspace::new(files.clone());
    files.0.keys().for_each(|path| workspace.file_changed(path));
    let text = &files.0[path];
    let arrow = text.rfind("go to").unwrap_or_default();
    let (start, end) = (text[..arrow].rfind('\n').unwrap_or(0), arrow + text[arrow..].find('\n').unwrap_or(0));
    let mut times = Vec::new();
    for cursor in (start..=end).filter(|at| text.is_char_boundary(*at)).cycle().take(100) {
        let (typed, began) = (format!("{}{}", &text[..cursor], &text[end..]), Instant::now());
        workspace.set_text(path, &typed);
        let answers = (completions(&workspace, path, TextSize::new(cursor as u32)), diagnostics(&workspace, path));
        times.push(began.elapsed().as_secs_f64() * 1e3);
        assert!(cursor < end || answers.1.is_empty(), "{:?}", answers.1);
    }
    times.sort_by(f64::total_cmp);
    println!("{title:<32} median {:6.1} ms, 95% {:6.1} ms, worst {:6.1} ms", times[50], times[95], times[99]);
}

fn main() -> io::Result<()> {
    let mut tank = MemoryFiles::default();
    for entry in fs::read_dir(TANK)? {
        let entry = entry?;
        tank.0.insert(entry.file_name().to_string_lossy().into_owned(), fs::read_to_string(entry.path())?);
    }
    measure("the tank's mind", &tank, "tactics.sctx");

    measure("1,000 states", &MemoryFiles([("large.sctx".to_owned(), large())].into()), "large.sctx");
    Ok(())
}
