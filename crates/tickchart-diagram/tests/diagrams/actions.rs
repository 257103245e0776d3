use tickchart::{Program, StateId, TransitionId};
use tickchart_diagram::{DrawOptions, Text};

use crate::{checked, compile, compile_as, picture, state};

fn lines(texts: &[Text]) -> Vec<&str> {
    texts.iter().map(|text| text.content.as_str()).collect()
}

const COUNTER: &str = r#"<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0" name="Counter">
  <datamodel><data id="count" expr="0"/></datamodel>
  <state id="Outer">
    <transition event="ping"/>
    <state id="Counting">
      <transition event="add" cond="count != 9"><assign location="count" expr="count + 1"/></transition>
      <transition event="reset" target="Counting"/>
    </state>
  </state>
</scxml>"#;

#[test]
fn a_transition_without_a_target_is_an_action_of_its_state() {
    let program = compile_as("counter.scxml", COUNTER);
    let diagram = picture(&Program::from_bytes(&program.to_bytes()).unwrap());
    let shown: Vec<_> = diagram.transitions.iter().map(|it| (lines(&it.texts), it.points.is_empty())).collect();
    let add = vec!["1: add [count != 9] / count = count + 1"];
    assert_eq!(shown, [(vec!["ping"], true), (add, true), (vec!["2: reset"], false)]);
    let inside = diagram.state(state(&program, "Counting")).unwrap().bounds;
    assert!(inside.contains(diagram.transition(TransitionId(1)).unwrap().label.unwrap()));
    assert!(diagram.svg().contains(r#"<g class="transition" data-transition="1"><rect class="tc-label""#));

    let options = DrawOptions { collapsed: [state(&program, "Outer")].into(), ..DrawOptions::default() };
    assert_eq!(checked(&program, &options, "counter").transitions.len(), 1);
}

#[test]
fn text_breaks_between_statements_before_it_breaks_inside_one() {
    let cases: [(&str, &[&str]); 5] = [
        ("entry do a = 1; b = 2", &["entry do a = 1; b = 2"]),
        (
            "entry do a = 1; distanceToTheGoal = max(distanceToTheGoal, a + b)",
            &["entry do a = 1;", "distanceToTheGoal = max(distanceToTheGoal, a + b)"],
        ),
        (
            "exit do distanceToTheGoal = max(distanceToTheGoal, 12)",
            &["exit", "do distanceToTheGoal = max(distanceToTheGoal, 12)"],
        ),
        (
            "entry do distanceToTheGoal=100;b=distanceToTheGoal*2+a*3+1000",
            &["entry do distanceToTheGoal=100;", "b=distanceToTheGoal*2+a*3+1000"],
        ),
        (
            r#"entry do a = 1; words = "one; two \"; three; four; five; six""#,
            &["entry do a = 1;", r#"words = "one; two \"; three; four; five; six""#],
        ),
    ];
    let head = "scchart C { output int a, b, distanceToTheGoal\noutput string words\ninitial state S";
    for (action, expected) in cases {
        let diagram = picture(&compile(&format!("{head} {{ {action} }} }}")));
        assert_eq!(lines(&diagram.states[1].texts[1..]), expected);
    }
    let diagram = picture(&compile(&format!("{head} do a++; b = distanceToTheGoal + a * 2 go to S }}")));
    assert_eq!(lines(&diagram.transitions[0].texts), ["/ a++;", "b = distanceToTheGoal + a * 2"]);
}

#[test]
fn an_empty_chart_state_or_region_has_room_to_click_in() {
    for text in ["scchart Empty {}", "scchart Empty { input bool near }"] {
        let diagram = picture(&compile(text));
        let root = diagram.state(StateId::ROOT).unwrap();
        assert!(root.bounds.width >= 300.0 && root.bounds.bottom() - root.texts.last().unwrap().bounds.y >= 120.0);
    }
    let diagram = picture(&compile("scchart C { initial state A {} state B { region {} region Named {} } }"));
    let boxes = diagram.states.iter().flat_map(|it| it.regions.iter().map(|it| it.bounds).chain([it.bounds]));
    assert!(boxes.into_iter().all(|bounds| bounds.width >= 56.0 && bounds.height >= 36.0), "{diagram:?}");
}
