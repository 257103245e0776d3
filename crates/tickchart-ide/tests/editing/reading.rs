//! Hover, signatures, symbols, folds, colours and hints.

use tickchart_ide::{Edit, Symbol, TextRange, apply, colours, folds, hints, hover, signature, symbols};

use crate::project;

const CHART: &str = "// Keeps watch,
// day and night.
scchart Guard {
  enum Mood { Calm, Angry }
  /** In <b>metres</b>; see `sight * 2`. */
  @Param input float sight = 12, reach
  input signal hit(int damage, vec2 at)
  output bool isLanded
  method int twice(int x) { return 2 * x }

  initial state Alive fallback {
    state Fight is Blow(3)
    state Rest waits(sight * 2)
  }
    if hit && twice(hit.damage) > 3 go to Dead
    if after(9) go to Alive
  final state Dead
}

scchart Blow {
  input int force
  output bool isLanded
}";

const SCRIPT: &str = "output integer loads, hauls
# Digs.
behavior Work
begin
  sequence
    while tremor > 0 do idle 1
    set hauls to loads
end";

fn marked(text: &str, around: &str) -> String {
    let marked = text.replacen(&around.replace('‸', ""), around, 1);
    assert_ne!(marked, text);
    marked
}

#[test]
fn hover_shows_declarations_words_and_types() {
    let shown = |path, text, around| {
        let (workspace, at) = project(&[(path, &marked(text, around))]);
        hover(&workspace, path, at).map_or(String::new(), |it| format!("{} — {}", it.code, it.doc))
    };
    let chart = |around| shown("a.sctx", CHART, around);
    assert_eq!(chart("waits(si‸ght"), r"@Param input float sight = 12 — In \<b\>metres\</b\>; see `sight * 2`.");
    assert_eq!(chart("hit.dam‸age"), "int damage — ");
    assert_eq!(chart("to De‸ad"), "final state Dead — ");
    assert_eq!(chart("tw‸ice(hit"), "method int twice(int x) — ");
    assert_eq!(chart("is Bl‸ow"), "scchart Blow\n  input int force\n  output bool isLanded — ");
    assert!(chart("Gu‸ard").ends_with("— Keeps watch,\nday and night."));
    assert_eq!(chart("An‸gry"), "Mood.Angry — ");
    assert_eq!(chart("waits(sight ‸* 2"), "float — ");
    assert!(chart("af‸ter").starts_with("after(time) — Whether"));
    assert!(chart("fall‸back").contains("until one succeeds"));
    assert!(chart("go t‸o").starts_with("go to —"));
    assert!(chart("@Pa‸ram").starts_with("@Param —"));
    assert_eq!(chart("Keeps wa‸tch"), "");
    let script = |around| shown("a.behavior", SCRIPT, around);
    assert_eq!(script("set ha‸uls"), "output integer hauls — ");
    assert_eq!(script("tre‸mor"), "input float tremor — ");
    assert_eq!(script("Wo‸rk"), "behavior Work — Digs.");
    assert!(script("id‸le").starts_with("idle seconds — Waits"));
}

#[test]
fn a_signature_marks_the_argument_that_is_being_typed() {
    let shown = |path, text: &str| {
        let (workspace, at) = project(&[(path, text)]);
        signature(&workspace, path, at).map_or(String::new(), |it| {
            format!("{} {}", it.label, it.parameters.get(it.active).map_or("", |range| &it.label[*range]))
        })
    };
    let typed =
        |text: &str| shown("a.sctx", &CHART.replace("final state Dead", &format!("final state Dead\n    {text}")));
    assert_eq!(typed("do hit(twice(1), ‸"), "hit(int damage, vec2 at) vec2 at");
    assert_eq!(typed("do hit(twice((1 + ‸"), "twice(int x) int x");
    assert_eq!(typed("do hit(1, {2, ‸"), "hit(int damage, vec2 at) vec2 at");
    assert_eq!(typed("if clamp(1, 2, ‸"), "clamp(x, low, high) high");
    assert_eq!(typed("state B is Blow(1, ‸"), "Blow(input int force, output bool isLanded) output bool isLanded");
    assert_eq!(typed("state B timeout(‸"), "timeout(time) time");
    assert_eq!(typed("if (1 + ‸"), "");
    assert_eq!(typed("if twice(1) ‸"), "");
    assert_eq!(shown("a.behavior", &marked(SCRIPT, "idle ‸1")), "idle seconds seconds");
}

fn tree(symbols: &[Symbol]) -> String {
    let each = |it: &Symbol| {
        assert!(
            it.range.contains_range(it.name_range)
                && it.children.iter().all(|child| it.range.contains_range(child.range))
        );
        if it.children.is_empty() { it.name.clone() } else { format!("{}({})", it.name, tree(&it.children)) }
    };
    symbols.iter().map(each).collect::<Vec<_>>().join(" ")
}

#[test]
fn symbols_nest_in_every_format() {
    let shown = |path, text| tree(&symbols(&project(&[(path, text)]).0, path));
    let expected = "Guard(Mood(Calm Angry) sight reach hit isLanded twice Alive(Fight Rest) Dead) Blow(force isLanded)";
    assert_eq!(shown("a.sctx", CHART), expected);
    assert_eq!(shown("a.sctx", "scchart A { int x = \n state B { state C if go \n state D"), "A(x B(C) D)");
    assert_eq!(shown("a.behavior", SCRIPT), "loads hauls Work");
    let scxml = "<scxml xmlns=\"http://www.w3.org/2005/07/scxml\"><datamodel><data id=\"n\" expr=\"1\"/></datamodel>\
                 <state id=\"a\"><state id=\"b\"/></state></scxml>";
    assert_eq!(shown("a.scxml", scxml), "n a(b)");
    assert_eq!(shown("a.scmx", "<state id=\"R\" initial=\"A\"><state id=\"A\"/></state>"), "R(A)");
    assert_eq!(shown("a.fsm", "[STATE_0]\nSTATE = OFF"), "OFF");
}

#[test]
fn folds_leave_the_closing_line() {
    let lines = |path, text| {
        let (workspace, _) = project(&[(path, text)]);
        let document = workspace.document(path).unwrap();
        let line = |offset| document.lines().line_col(offset).line + 1;
        folds(&workspace, path).iter().map(|it| (line(it.range.start()), line(it.range.end()))).collect::<Vec<_>>()
    };
    assert_eq!(lines("a.sctx", CHART), [(1, 2), (3, 17), (11, 13), (20, 22)]);
    assert_eq!(lines("a.behavior", SCRIPT), [(3, 7), (5, 7)]);
}

#[test]
fn names_keep_their_colours_in_a_broken_line() {
    let text = "scchart A { input bool on signal go2 const int N = 1 initial state B\nif on && go2 && N > \nstate C }";
    let found = colours(&project(&[("a.sctx", text)]).0, "a.sctx");
    let shown = found.iter().map(|it| {
        format!(
            "{}:{:?}{}{}",
            &text[it.range],
            it.kind,
            ["", "!"][it.is_definition as usize],
            ["", "="][it.is_read_only as usize]
        )
    });
    let expected =
        "A:Chart! on:Variable!= go2:Signal! N:Constant!= B:State! on:Variable= go2:Signal N:Constant= C:State!";
    assert_eq!(shown.collect::<Vec<_>>().join(" "), expected);
}

#[test]
fn hints_give_priorities_and_implicit_bindings() {
    let hinted = |path, text| {
        let all = hints(&project(&[(path, text)]).0, path);
        let edits: Vec<_> =
            all.iter().map(|it| Edit { range: TextRange::empty(it.at), text: format!("«{}»", it.label) }).collect();
        apply(text, &edits)
            .lines()
            .filter(|line| line.contains('«'))
            .map(|line| line.trim().to_owned())
            .collect::<Vec<_>>()
    };
    let expected = [
        "«1:»state Fight is Blow(3«, isLanded»)",
        "«2:»state Rest waits(sight * 2)",
        "«1:»if hit && twice(hit.damage) > 3 go to Dead",
        "«2:»if after(9) go to Alive",
    ];
    assert_eq!(hinted("a.sctx", CHART), expected);
    assert_eq!(hinted("a.behavior", SCRIPT), ["while «input float»tremor > 0 do idle 1"]);
}
