use std::fs;

use tickchart::{Program, StateId};
use tickchart_diagram::{Direction, DrawOptions, Fold, Theme, draw, referencing_states};

use crate::{checked, example, examples, picture, repository, state};

#[test]
fn every_example_is_drawn_whole_and_without_flaws() {
    assert!(examples().len() >= 8);
    for name in examples() {
        let program = example(&name);
        for direction in [Direction::Auto, Direction::Right, Direction::Down] {
            let diagram = checked(&program, &DrawOptions { direction, ..DrawOptions::default() }, &name);
            let states = program.outline.states.iter().enumerate().filter(|(_, state)| !state.is_hidden);
            assert!(states.map(|(index, _)| diagram.state(StateId::new(index))).all(|it| it.is_some()), "{name}");
            let lines = diagram.transitions.iter().filter(|arrow| arrow.points.len() >= 2 || arrow.is_targetless);
            let written = program.outline.transitions.iter().filter(|transition| !transition.is_implied);
            assert_eq!(lines.count(), written.count(), "{name}");
            roxmltree::Document::parse(&diagram.svg()).unwrap();
        }
    }
}

#[test]
fn the_pictures_in_the_docs_are_current() {
    let pictures = ["door", "elevator", "rolling_ball"];
    for name in pictures {
        let committed = fs::read_to_string(repository().join(format!("docs/images/{name}.svg"))).unwrap();
        let is_current = committed.replace('\r', "") == picture(&example(&format!("{name}.sctx"))).svg();
        assert!(is_current, "run `tickchart draw examples/{name}.sctx -o docs/images/{name}.svg`");
    }
}

#[test]
fn a_compiled_chart_gives_the_same_picture() {
    for name in ["guard.sctx", "rolling_ball.sctx"] {
        let program = example(name);
        assert_eq!(picture(&Program::from_bytes(&program.to_bytes()).unwrap()), picture(&program));
    }
}

#[test]
fn a_collapsed_state_hides_its_inside_and_keeps_its_own_transitions() {
    let program = example("elevator.sctx");
    let stopped = state(&program, "Stopped");
    let options = DrawOptions { collapsed: [stopped, StateId(9999)].into(), ..DrawOptions::default() };
    let diagram = checked(&program, &options, "elevator");
    let names: Vec<&str> = diagram.states.iter().map(|state| state.name.as_str()).collect();
    assert_eq!(names, ["Elevator", "Idle", "Choosing", "Moving", "Stopped"]);
    assert_eq!(diagram.state(stopped).unwrap().fold, Fold::Collapsed);
    assert_eq!(diagram.transitions.len(), 5);
}

#[test]
fn references_collapse_to_their_name_and_bindings() {
    let program = example("character.sctx");
    let options = DrawOptions { collapsed: referencing_states(&program).collect(), ..DrawOptions::default() };
    let diagram = checked(&program, &options, "character");
    assert_eq!((diagram.states.len(), picture(&program).states.len()), (6, 14));
    let lines: Vec<&str> =
        diagram.state(state(&program, "North")).unwrap().texts.iter().map(|it| &*it.content).collect();
    assert_eq!(lines.join(" "), r#"North is Facing(north, "stand_north", "walk_north", vec2(0, -1))"#);
}

#[test]
fn only_the_automatic_theme_asks_the_viewer() {
    let program = example("door.sctx");
    let svg = |theme| draw(&program, &DrawOptions { theme, ..DrawOptions::default() }).unwrap().svg();
    let themes = [Theme::Auto, Theme::Light, Theme::Dark];
    assert_eq!(themes.map(|theme| svg(theme).contains("prefers-color-scheme")), [true, false, false]);
    assert_ne!(svg(Theme::Light), svg(Theme::Dark));
}
