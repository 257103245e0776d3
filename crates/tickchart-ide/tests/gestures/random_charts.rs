//! Charts that make paths hard: few names, used again on every level, with transitions and tests across levels. Each has
//! one of several layouts, with comments.

use fastrand::Rng;
use tickchart_ide::{Document, format};
use tickchart_test_support::random::Choose;

const NAMES: [&str; 5] = ["A", "B", "C", "D", "^go"];

fn inside(random: &mut Rng, depth: usize, visible: &[String]) -> (String, Vec<String>) {
    let (mut text, mut paths) = (String::new(), Vec::new());
    if depth > 0 && random.percent(30) {
        text += &format!("int own{depth} = 1\nduring do own{depth}++ // Counts.\n");
    }
    let regions = if depth > 0 && random.percent(30) { 2 } else { 1 };
    for region in 0..regions {
        let (states, inner) = states(random, depth, visible);
        text += &if regions == 1 { states } else { format!("region R{region} {{\n{states}}}\n") };
        paths.extend(inner.into_iter().map(|path| if regions == 1 { path } else { format!("R{region}.{path}") }));
    }
    (text, paths)
}

/// Also gives the paths of all states in them.
fn states(random: &mut Rng, depth: usize, outer: &[String]) -> (String, Vec<String>) {
    let mut names = NAMES.map(String::from).to_vec();
    random.shuffle(&mut names);
    names.truncate(random.usize(1..4) + usize::from(depth == 0));
    let visible = [&names[..], outer].concat();
    let mut paths = names.clone();
    let bodies: Vec<String> = (names.iter())
        .map(|name| match random.usize(..10) {
            0..4 if depth < 2 => {
                let (body, inner) = inside(random, depth + 1, &visible);
                paths.extend(inner.iter().map(|path| format!("{name}.{path}")));
                format!(" {{\n{body}}}")
            }
            4 => " { entry do print(\"two\n  lines\") }".to_owned(),
            5 => format!(" {{ during if state({name}) do count++ }}"),
            _ => String::new(),
        })
        .collect();
    let (mut text, targets) = (String::new(), [&paths[..], outer].concat());
    for (position, (name, body)) in names.iter().zip(bodies).enumerate() {
        text += random.pick(&["", "", "\n", "// About it.\n", "/* A\n   block. */\n"]);
        text += &format!("{}state {name}{body}\n", if position == 0 { "initial " } else { "" });
        for _ in 0..random.usize(..3) {
            let (key, effects) = (random.u8(..), random.pick(&["", " do count++", " /* Then: */"]));
            let (target, comment) = (random.choice(&targets).unwrap(), random.pick(&["", "", " // Why."]));
            text += &format!("if key == {key}{effects} go to {target}{comment}\n");
        }
    }
    (text, paths)
}

pub fn chart(random: &mut Rng) -> String {
    let text = format!("@InOrder\nscchart Any {{\ninput int key\noutput int count\n{}}}\n", inside(random, 0, &[]).0);
    let formatted = format::format(&Document::new("a.sctx", &text)).unwrap();
    match random.usize(..6) {
        0 => text,
        1 => formatted.replace("\n  ", "\n\t").replace("\t  ", "\t\t"),
        2 => text
            .split_inclusive('\n')
            .map(|line| if line.contains("//") { line.to_owned() } else { line.replace('\n', " ") })
            .collect(),
        _ => formatted,
    }
}
