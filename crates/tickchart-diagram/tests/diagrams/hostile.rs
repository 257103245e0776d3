//! Whatever a chart says stays text.

use std::collections::BTreeSet;

use roxmltree::Document;
use tickchart::program::Term;
use tickchart::{Program, StateId};
use tickchart_diagram::{DrawError, DrawOptions, draw};

use crate::{compile, example, picture};

/// Puts `text` in every place of the outline that a picture shows.
fn saying(chart: &str, text: &str) -> Program {
    let mut program = example(chart);
    for (index, state) in program.outline.states.iter_mut().enumerate() {
        let lists = state.declarations.iter_mut().chain(&mut state.actions).chain(&mut state.bindings);
        for place in lists.chain(&mut state.reference).chain([&mut state.name]) {
            *place = text.to_owned();
        }
        state.label = (index % 2 == 1).then(|| text.to_owned());
        for equation in &mut state.equations {
            (equation.region, equation.target) = (text.to_owned(), text.to_owned());
            for Term::Constant(place) | Term::Variable(place) | Term::Operator(place, _) in &mut equation.terms {
                *place = text.to_owned();
            }
        }
    }
    program.outline.regions.iter_mut().for_each(|region| region.name = text.to_owned());
    for transition in &mut program.outline.transitions {
        (transition.trigger, transition.effects) = (text.to_owned(), text.to_owned());
    }
    program
}

/// The names of all elements and attributes.
fn markup(svg: &str) -> BTreeSet<String> {
    let document = Document::parse(svg).unwrap();
    assert!(document.descendants().all(|node| !node.is_comment() && !node.is_pi()));
    let names = document.descendants().flat_map(|it| it.attributes().map(|it| it.name()).chain([it.tag_name().name()]));
    names.map(str::to_owned).collect()
}

#[test]
fn no_text_becomes_markup_or_spoils_the_geometry() {
    let texts = [
        "</text><script>alert(1)</script>",
        "\" onload=\"alert(1)",
        "' onload='alert(1)",
        "</style><a href=\"javascript:alert(1)\">",
        "]]><!-- &lt; &#0; &undefined; <?pi?>",
        "\0\u{1b}[31m\u{8}\u{fffe}\u{ffff}\u{202e}\r\n\ttext",
        "待機中のガード 🙂 Ünïcödé",
        &"W".repeat(100_000),
        &"\u{301}".repeat(100_000),
        "",
    ];
    let charts = ["guard.sctx", "character.sctx", "rolling_ball.sctx"];
    let harmless: BTreeSet<String> = charts.iter().flat_map(|chart| markup(&picture(&example(chart)).svg())).collect();
    for (chart, text) in charts.iter().flat_map(|chart| texts.map(|text| (chart, text))) {
        let svg = picture(&saying(chart, text)).svg();
        assert!(markup(&svg).is_subset(&harmless), "{chart}");
        assert!(svg.len() < 400_000 && !svg.contains('\u{202e}'), "{chart}");
    }
}

#[test]
fn a_label_reads_as_it_was_written() {
    let svg = picture(&compile(r#"scchart Odd { initial state A "<b>R&D's</b>" }"#)).svg();
    let document = Document::parse(&svg).unwrap();
    assert!(document.descendants().any(|node| node.has_tag_name("text") && node.text() == Some("<b>R&D's</b>")));
}

#[test]
fn an_invalid_program_is_refused() {
    let mut program = example("door.sctx");
    program.outline.transitions[0].target = StateId(99);
    assert!(matches!(draw(&program, &DrawOptions::default()), Err(DrawError::InvalidProgram(_))));
}

#[test]
fn an_equation_without_its_operands_is_shown_as_text() {
    let mut program = example("rolling_ball.sctx");
    program.outline.states[0].equations[0].terms = vec![Term::Operator("+".to_owned(), u32::MAX)];
    assert_eq!(picture(&program).states[0].regions[0].texts[0].content, "error = targetSpeed - speed");
}
