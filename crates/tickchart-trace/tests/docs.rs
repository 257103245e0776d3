//! Every chart in the README and in `docs/` compiles, and passes the traces that follow it in its section.

use std::path::Path;

use tickchart::{Backend, Chart, LoadOptions};
use tickchart_trace::{DEFAULT_DELTA_TIME, Player, Trace};

const CHARTS: [&str; 5] = ["sctx", "scxml", "scmx", "fsm", "behavior"];
const TRACES: [&str; 3] = ["jsonl", "ktrace", "eso"];

/// A fenced block of code.
struct Fence<'a> {
    language: &'a str,
    line: usize,
    /// How many headings come before it.
    section: usize,
    text: String,
}

fn fences(page: &str) -> Vec<Fence<'_>> {
    let (mut fences, mut section, mut lines) = (Vec::new(), 0, (1..).zip(page.lines()));
    while let Some((line, text)) = lines.next() {
        section += usize::from(text.starts_with('#'));
        let Some(language) = text.trim_start().strip_prefix("```") else { continue };
        let indent = &text[..text.len() - text.trim_start().len()];
        let body = lines.by_ref().map(|(_, text)| text).take_while(|text| text.trim() != "```");
        let text = body.flat_map(|text| [text.strip_prefix(indent).unwrap_or(text), "\n"]).collect();
        fences.push(Fence { language: language.trim(), line, section, text });
    }
    fences
}

fn check(chart: &Fence, trace: Option<&Fence>, backend: Backend) -> Result<(), Box<dyn std::error::Error>> {
    let mut options = LoadOptions::default();
    options.backend = backend;
    let loaded = Chart::load_memory(&format!("chart.{}", chart.language), &chart.text, &options)?;
    if let Some(trace) = trace {
        let ticks = Trace::read(Path::new(&format!("trace.{}", trace.language)), trace.text.as_bytes())?;
        Player::new(loaded, DEFAULT_DELTA_TIME)?.replay(ticks)?;
    }
    Ok(())
}

#[test]
fn printed_charts_compile_and_do_what_their_traces_say() -> std::io::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut pages = Vec::new();
    for entry in root.read_dir()?.chain(root.join("docs").read_dir()?) {
        pages.extend(Some(entry?.path()).filter(|path| path.extension().is_some_and(|end| end == "md")));
    }
    let (mut charts, mut traces, mut failures) = (0, 0, Vec::new());
    let mut unseen_formats = CHARTS.to_vec();
    for path in pages {
        let page = std::fs::read_to_string(&path)?;
        let (fences, mut last_chart) = (fences(&page), None::<&Fence>);
        for fence in &fences {
            let outcome = match last_chart.filter(|chart| chart.section == fence.section) {
                _ if CHARTS.contains(&fence.language) => {
                    (last_chart, charts) = (Some(fence), charts + 1);
                    unseen_formats.retain(|format| *format != fence.language);
                    check(fence, None, Backend::Auto)
                }
                Some(chart) if TRACES.contains(&fence.language) => {
                    traces += 1;
                    check(chart, Some(fence), Backend::Scalar).and_then(|()| check(chart, Some(fence), Backend::Lanes))
                }
                _ => Ok(()),
            };
            failures.extend(outcome.err().map(|error| format!("{}:{}: {error}", path.display(), fence.line)));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    assert!(charts >= 20 && traces >= 10, "only {charts} charts and {traces} traces were found");
    assert!(unseen_formats.is_empty(), "no page shows a chart of {unseen_formats:?}");
    Ok(())
}
