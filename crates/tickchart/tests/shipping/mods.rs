//! What a stranger's chart can cost the game, and what it can read, under the default options.

use std::fs;

use tickchart::program::FaultKind;
use tickchart::{Backend, Chart, EventKind, LoadOptions, Value};

/// Ticks a chart that never leaves its loop, and gives the passes that it counted in `n`.
fn passes(declarations: &str, body: &str) -> i32 {
    let text =
        format!("scchart Mod {{ output int n {declarations} immediate during do {{ while true {{ n++; {body} }} }} }}");
    let ways = [(Backend::Scalar, false), (Backend::Scalar, true), (Backend::Lanes, true)];
    let counts = ways.map(|(backend, optimise)| {
        let mut options = LoadOptions::default();
        (options.backend, options.optimise) = (backend, optimise);
        let mut chart = Chart::load_memory("mod.sctx", &text, &options).unwrap();
        let instance = chart.create().unwrap();
        chart.tick_all(0.0).unwrap();
        let is_runaway = |kind| matches!(kind, EventKind::Fault(id) if chart.program().faults[id.index()].kind == FaultKind::RunawayLoop);
        assert!(chart.events().iter().any(|event| is_runaway(event.kind)), "{body}");
        chart.get(instance, chart.find_var("n").unwrap()).unwrap().as_int().unwrap()
    });
    assert_eq!(counts, [counts[0]; 3], "{body}");
    counts[0]
}

#[test]
fn a_loop_pays_for_the_work_in_its_passes_alike_in_every_executor() {
    assert_eq!(passes("int x", "x += n"), 100_000);
    // Each element is an operation, and a unit of fuel pays for sixteen.
    assert_eq!(passes("output int a[4000]", "a = n"), 399);
    assert!(passes("output float x", "x = tan(x + n)") < 40_000);
    assert!(passes("input string s  string copies[100]", "copies = s") < 1000);
    assert_eq!(passes("output int a[4000]", "if n < 0 { a = n }"), 100_000);
}

#[test]
fn assignments_that_multiply_are_refused_before_they_are_compiled() {
    let text =
        "scchart Mod { output int n, a[50000]  method void fill() { a = n; a = 1; a = 2 }  during do fill(); fill() }";
    let error = Chart::load_memory("mod.sctx", text, &LoadOptions::default()).map(drop).unwrap_err().to_string();
    assert!(error.starts_with("mod.sctx:1:") && error.contains("error[limit]"), "{error}");
}

#[test]
fn events_are_bounded_by_their_bytes() {
    let text = format!(
        "scchart Mod {{ string a[100] = \"{}\"  extern \"shout\" shout  immediate during do {{ for (int i = 0; i < 100; i++) {{ shout(a) }} }} }}",
        "x".repeat(1000)
    );
    let mut chart = Chart::load_memory("mod.sctx", text, &LoadOptions::default()).unwrap();
    chart.create().unwrap();
    chart.tick_all(0.0).unwrap();
    let values = chart.events().iter().flat_map(|event| event.values.iter());
    let bytes: usize = values.filter_map(Value::as_str).map(str::len).sum();
    assert!((900_000..=1 << 20).contains(&bytes), "{bytes}");
    assert_eq!(chart.events().iter().last().unwrap().kind, EventKind::Overflow);
}

#[test]
fn imports_and_headers_stay_in_the_folder_unless_the_host_names_a_root() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("mod");
    fs::create_dir_all(folder.join("parts")).unwrap();
    for place in [home.path(), &folder.join("parts")] {
        fs::write(place.join("key.h"), "#define KEY 7\n").unwrap();
        fs::write(place.join("part.sctx"), "scchart Part { }").unwrap();
    }
    let load = |text: String, root: Option<&std::path::Path>| {
        let mut options = LoadOptions::default();
        options.root = root.map(Into::into);
        fs::write(folder.join("mod.sctx"), text).unwrap();
        Chart::load_file(folder.join("mod.sctx"), &options).map(drop).map_err(|error| error.to_string())
    };
    let charts = |way: &str| {
        [
            format!("import \"{way}/part\" scchart Mod {{ initial state S is Part }}"),
            format!("import \"{way}/*\" scchart Mod {{ initial state S is Part }}"),
            format!("#resource \"{way}/key.h\"\nscchart Mod {{ output int n = `KEY` }}"),
        ]
    };
    let mut ways_out = vec!["..".to_owned(), "parts/../..".to_owned()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(home.path(), folder.join("link")).unwrap();
        ways_out.extend(["link".to_owned(), home.path().display().to_string()]);
    }
    for text in charts("parts") {
        assert_eq!(load(text, None), Ok(()));
    }
    for text in ways_out.iter().flat_map(|way| charts(way)) {
        let error = load(text.clone(), None).unwrap_err();
        assert!(error.contains("leads outside the main file's folder") && error.contains("`root`"), "{error}");
        assert_eq!(load(text, Some(home.path())), Ok(()));
    }
}
