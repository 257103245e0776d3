//! The typed views, and the shape of the trees behind them.

use tickchart_program::{History, TransitionKind};
use tickchart_syntax::sctx::{self, Declared, Deferral, Delay, Docs};
use tickchart_syntax::{View, behavior};

#[test]
fn a_chart_is_read_through_its_views() {
    let text = r#"scchart Door "The door" {
  /** How far. */ @Param input float ^to = 2, from
  output bool open //* Whether it is.
  initial state Closed
  @hide immediate if 3 near do open = true abort to Open deep deferred shallow history label "push"
  final state Open is Swing(from to angle)
}"#;
    let tree = sctx::parse(text);
    assert_eq!(tree.errors(), []);
    let chart = sctx::File::cast(tree.root()).unwrap().charts().next().unwrap();
    assert_eq!(chart.label().unwrap().text(), "The door");

    let (body, docs) = (chart.body().unwrap(), Docs::new(&tree));
    let members: Vec<Declared> = body.node().all().collect();
    assert_eq!(members.iter().map(|it| docs.of(it.node())).collect::<Vec<_>>(), ["How far.", "Whether it is."]);
    let Declared::Declaration(inputs) = members[0] else { unreachable!() };
    assert!(inputs.head().unwrap().modifiers().input);
    assert_eq!(inputs.variables().map(|it| it.name().unwrap().text()).collect::<Vec<_>>(), ["to", "from"]);

    let states: Vec<sctx::State> = body.states().collect();
    let transition = states[0].transitions().next().unwrap();
    let sctx::TransitionWords { delay, kind, kind_range, deferral, history } = transition.words();
    assert_eq!(
        (delay, kind, deferral, history),
        (Delay::Immediate, TransitionKind::Abort, Deferral::Deep, History::Shallow)
    );
    assert_eq!((&text[kind_range], transition.trigger().unwrap().count().unwrap().text), ("abort to", "3"));
    assert!(text[transition.own_range()].starts_with("immediate") && text[transition.own_range()].ends_with("history"));
    let binding = states[1].reference().unwrap().bindings().next().unwrap();
    assert_eq!((states[1].flags().is_final, binding.formal().unwrap().text().as_str()), (true, "angle"));
}

#[test]
fn comments_and_spaces_lie_between_nodes() {
    let chart = sctx::parse("scchart C { // top\n  during do x = !a ? -1 : b[0].y + 2 /* end */ }");
    let script = behavior::parse("input float x # far\nbehavior B begin sequence if not x > 1 then walk x, 2 end");
    insta::assert_snapshot!(format!("{:#?}\n{:#?}", chart.cursor(), script.cursor()));
}
