use tickchart_ide::{Completion, completions, completions_after_sign};

use crate::project;

const HEAD: &str = "import \"parts\"
scchart Guard {
  enum Mood { Calm, Angry }
  extern task walkTo(vec2 goal)
  extern void play(string clip, Mood mood)
  /** How *far* it sees. */
  input float sight
  input vec2 post
  input entity leader
  input signal hit(int damage, vec2 at)
  output signal shout(int volume)
  output Mood mood
  int marks[max 4], ^reset
  struct Gun { int rounds private int wear } gun
";

const PARTS: &str =
    "enum Team { Red, Blue }\nscchart Blow { input int force output bool hasLanded initial state Swing }";

fn items(files: &[(&str, &str)]) -> Vec<Completion> {
    let (workspace, at) = project(files);
    completions(&workspace, files[0].0, at).items
}

fn in_guard(body: &str) -> Vec<Completion> {
    items(&[("guard.sctx", &format!("{HEAD}  {}", body.replace('\n', "\n  "))), ("parts.sctx", PARTS)])
}

fn labels(items: Vec<Completion>) -> Vec<String> {
    items.into_iter().map(|item| item.label).collect()
}

/// With the chart closed, and with the text ending at the cursor.
#[track_caller]
fn check(body: &str, expected: &str) {
    let cut = &body[..body.find('‸').unwrap() + '‸'.len_utf8()];
    for text in [format!("{body}\n}}"), cut.to_owned()] {
        let found = labels(in_guard(&text)).join(" | ");
        let is_right = expected.strip_suffix(" …").map_or(found == expected, |start| found.starts_with(start));
        assert!(is_right, "{text}\nexpected {expected}\nfound    {found}");
    }
}

#[test]
fn targets_are_the_states_of_this_region_and_then_of_those_around_it() {
    let states = "state Down\ninitial state Up { region A {\n  initial state Idle state Walk\n";
    check(&format!("{states}  if hit go to ‸\n}} region B {{ initial state Other }} }}"), "Idle | Walk | Down | Up");
    check("state Air { initial state Jump state Fall }\ninitial state Ground abort to Air.‸", "Jump | Fall");
    check("state Air is Blow\ninitial state Ground go to Air.Sw‸", "Swing");
    check("initial state Air { initial state Jump } if hit go to ‸", "Air");
    check("initial state Ground if hit go ‸", "to");
    check("initial state Ground go to Ground ‸", "history | shallow history | deferred");
}

#[test]
fn a_test_of_a_state_sees_into_other_regions() {
    let found = labels(in_guard("region Legs { initial state Stand } region { initial state Aim if state(‸\n} }"));
    assert!(["Stand", "Legs", "Aim"].iter().all(|name| found.contains(&name.to_string())), "{found:?}");
}

#[test]
fn a_dot_gives_the_members() {
    check("initial state A if hit.‸", "damage | at");
    check("initial state A if hit.at.‸", "x | y");
    check("during do mood = Mood.A‸", "Calm | Angry");
    check("during if Team.‸", "Red | Blue");
    check("during do gun.‸", "rounds");
    check("during do marks.‸", "length | capacity | add | insert | remove | removeAt | clear | contains | indexOf");
    check("during do marks[0].‸", "");
    check("during do nobody.‸", "");
}

#[test]
fn what_has_the_expected_type_comes_first() {
    check("during if mood == ‸", "Mood.Calm | Mood.Angry | mood …");
    check("during do play(\"x\", ‸", "Mood.Calm | Mood.Angry …");
    check("Team side = ‸", "Team.Red | Team.Blue …");
    check("during do send shout(1) to ‸", "leader …");
}

#[test]
fn a_word_says_what_can_follow_it() {
    check("initial state A runs ‸", "walkTo");
    check("initial state A is ‸", "Blow");
    check("initial state A is Blow(3 to ‸", "force | hasLanded");
    check("initial state A ‸", "is | extends | runs | sequence …");
    check("initial state A if hit ‸", "go to | abort to | join to | fail to | do");
    check("initial state A if hit do shout(1) ‸", "go to | abort to | join to | fail to");
    check("initial state A { during ‸", "do | if");
    check("initial state A { during if hit ‸", "do");
    check("input ‸", "signal | bool | int | float | string | clock | vec2 | vec3 | entity | Mood | Team");
    check("signal ping(‸", "bool | int …");
    check("@‸", "Param | Range | Was …");
    check("initial state A go to Flee\nstate ‸", "Flee");
    check("@TimeUnit ‸", "s | ms | us | min");
    check("override ‸", "region | method");
    check("const int MOST = 3\nconst int LEAST = ‸", "MOST …");
    check("initial state A runs walkTo(post) ‸", "sequence …");
    check("ref Blow blow(1, true)\nduring if blow.‸", "force | hasLanded");
    check("method void f(int count) {\n  ‸", "count …");
}

#[test]
fn a_line_starts_with_what_can_stand_there() {
    check("‸", "input | output | signal …");
    check("initial state A {\n  ‸\n}", "entry do | exit do | during do …");
    check("initial state A sequence {\n  state B\n  ‸\n}", "state");
    check("region { initial state A }\n‸", "region | dataflow");
    let after_state = "if | immediate | state | initial state | final state | failed state | connector state | go to …";
    check("initial state A\n‸", after_state);
    assert!(!labels(in_guard("initial state A\n‸\n}")).contains(&"input".to_owned()));
}

#[test]
fn nothing_is_proposed_where_the_author_makes_something_up() {
    for body in ["input bool ‸", "input bool a, ‸", "// go to ‸", "/* a ‸ */", "during do play(\"a‸\")", "int a = 1‸"]
    {
        assert_eq!(labels(in_guard(&format!("{body}\n}}"))), [""; 0], "{body}");
    }
}

#[test]
fn an_effect_is_no_input_and_a_call_has_blanks() {
    let found = in_guard("initial state A { entry do ‸ }\n}");
    let item = |label: &str| found.iter().find(|item| item.label == label);
    assert!(item("sight").is_none() && item("walkTo").is_none());
    assert_eq!(item("shout").unwrap().snippet.as_deref(), Some("shout(${1:volume})"));
    assert_eq!(item("play").unwrap().snippet.as_deref(), Some("play(${1:clip}, ${2:mood})"));
    assert_eq!(item("reset").unwrap().text, "^reset");
    let found = in_guard("during do pl‸(\"a\", mood)\n}");
    assert_eq!(found.iter().find(|item| item.label == "play").unwrap().snippet, None);
}

#[test]
fn a_value_has_its_declaration_and_comment_and_each_built_in_function_is_explained() {
    let found = in_guard("during if ‸\n}");
    let sight = found.iter().find(|item| item.label == "sight").unwrap();
    assert_eq!((sight.detail.as_str(), sight.doc.as_str()), ("input float sight", r"How \*far\* it sees."));
    for (name, _) in tickchart_compiler::analysis::builtin_functions() {
        assert!(!found.iter().find(|item| item.label == name).unwrap().doc.is_empty(), "{name}");
    }
}

#[test]
fn strings_have_files_and_the_names_of_properties() {
    let files =
        |text| labels(items(&[("ai/a.sctx", text), ("ai/b.sctx", ""), ("ai/lib/c.sctx", ""), ("ai/a.jsonl", "")]));
    assert_eq!(files("import \"‸\""), ["b", "lib/"]);
    assert_eq!(files("import \"lib/‸"), ["c"]);
    assert_eq!(files("@Invariant \"!in(‸\" scchart A { initial state B { initial state C } }"), ["B", "C"]);
    assert_eq!(files("@Goal \"‸\" scchart A { input bool lit }")[..2], ["lit", "in"]);
    assert_eq!(files("@‸ scchart A { }")[..2], ["InOrder", "Invariant"]);
}

#[test]
fn a_script_has_its_behaviors_variables_and_statements() {
    let script = |line: &str| {
        let text = format!(
            "input float fear\noutput integer loads\nbehavior Work\nbegin\n  variable\n    bool isTired\n  sequence\n    dig\n    \
             {line}\nend\nbehavior \"Run away\" begin sequence idle 1 end"
        );
        items(&[("miner.behavior", &text)])
    };
    assert_eq!(script("stack ‸").iter().map(|item| &item.text).collect::<Vec<_>>(), ["\"Work\"", "\"Run away\""]);
    assert_eq!(labels(script("switch \"R‸\"")), ["Work", "Run away"]);
    assert_eq!(labels(script("set ‸")), ["isTired", "loads"]);
    assert_eq!(labels(script("idle fe‸"))[..4], ["isTired", "fear", "loads", "not"]);
    assert_eq!(labels(script("if fear > 1 ‸"))[0], "then");
    assert_eq!([labels(script("set loads ‸")), labels(script("do 3 ‸"))], [["to"], ["times"]]);
    assert_eq!(labels(script("do ‸"))[0], "forever");
    let statements = labels(script("wa‸"));
    assert!(
        statements.contains(&"dig".into()) && statements.contains(&"idle".into()) && !statements.contains(&"wa".into())
    );
}

#[test]
fn a_space_opens_the_list_only_for_names_of_one_kind() {
    for (text, count) in
        [("initial state A go to ‸", 1), ("int n = 1 /‸", 0), ("initial state A ‸", 0), ("initial state A if ‸", 0)]
    {
        let (workspace, at) = project(&[("a.sctx", &format!("scchart C {{ {text} }}"))]);
        assert_eq!(completions_after_sign(&workspace, "a.sctx", at).items.len(), count, "{text}");
    }
}
