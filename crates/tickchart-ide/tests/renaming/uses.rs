//! Each kind of name, and each kind of use.

use crate::{check, check_broken, check_files, check_script};

#[test]
fn a_state_is_renamed_in_paths_tests_and_properties_but_not_in_comments_or_its_namesakes() {
    check(
        r#"@Invariant "in(Game.[Paused→Held]) -> !entered('Game.[Paused→Held]')", "Paused"
        @Goal "Game.[Paused→Held]"
        scchart A { // Paused
          initial state Paused
          if state(Game.[Paused→Held]) go to Game.[Pau‸sed→Held]
          state Game { initial state Playing go to [Paused→Held] [→@Was "Paused" ]state [Paused→Held] "Paused" }
        }"#,
        "Held",
    );
}

#[test]
fn a_property_tells_variables_from_its_own_words_and_strings() {
    check(
        r#"@LTL "G([R→again] -> X ![R→again] R ([R→again] U s == 'R'))"
        @AssumeUntouched "s", "[R→again]"
        scchart A { input string s [→@Was "R" ]input bool [‸R→again] initial state R }"#,
        "again",
    );
    check(r#"@LTL "G([G→g] || G [G→g]) && [G→g] != [G→g]" scchart A { [→@Was "G" ]input bool [‸G→g] }"#, "g");
    check(
        r#"@Invariant "[‸hit→reset] -> val([hit→reset]) == [hit→reset]_val"
        scchart A { [→@Was "hit" ]input signal int [hit→^reset] }"#,
        "reset",
    );
    check(
        r#"@Invariant "Alert.[level→fear] > level"
        scchart A { int level initial state Alert { [→@Was "level" ]int [level‸→fear] } }"#,
        "fear",
    );
    check(
        r#"@Invariant "m == Mood.[Calm→Still] || m != [Calm→Still]"
        scchart A { enum Mood { [→@Was "Calm" ][‸Calm→Still], Angry } output Mood m = Mood.[Calm→Still] }"#,
        "Still",
    );
}

#[test]
fn members_parameters_labels_and_counters_are_renamed() {
    check(
        r#"@Invariant "p.[x→across] > v.x"
        scchart A { vec2 v struct P { [→@Was "x" ]int [x→across] } p, q entry do q.[‸x→across] = v.x }"#,
        "across",
    );
    check("scchart A { struct [‸P→Point] { int x } p }", "Point");
    check("scchart A { method int f(int [‸n→m]) { return [n→m] } int n entry do n = f(n) }", "m");
    check("scchart A { int n entry do { [again→top]: n++ if n < 3 { goto [‸again→top] } } }", "top");
    check("scchart A { int n region for [‸i→k] : 0 to 1 { entry do n += [i→k] } }", "k");
    check("scchart A { extern void play(string [‸clip→sound]) }", "sound");
    check(
        r#"scchart A { int n [→@Was "length" ]float [‸length→size] vec2 v entry do [length→size] = length(v) }"#,
        "size",
    );
}

#[test]
fn text_that_the_program_has_no_use_for_is_renamed_too() {
    check("scchart A { method int f(int a[3], int [‸i→at]) { return a[[i→at]] } }", "at");
    check("enum [‸E→F] { X } scchart A { method f([E→F] a[3]) { } }", "F");
    check("const int [‸N→M] = 2 scchart A { int a[2] initial state S is B(a) } scchart B { input int a[[N→M]] }", "M");
    check("const int [‸N→M] = 2 scchart A { } scchart Unused { int n = [N→M] }", "M");
    check(
        r#"scchart A extends B { override region R { entry do [‸n→m] = 1 } }
        scchart B { [→@Was "n" ]int [n→m] region R { entry do [n→m] = 2 } }"#,
        "m",
    );
}

#[test]
fn host_text_is_left_alone() {
    check("#hostcode \"#define N 3\"\nscchart A { const int [‸N→M] = `N` int n = [N→M] }", "M");
    check(r#"scchart A { extern "beep" [‸beep→ring] entry do [beep→ring](); `beep()` }"#, "ring");
}

#[test]
fn an_override_keeps_the_name_of_what_it_replaces() {
    check(
        r#"scchart A extends B {
          override method [f→g]() { super.[f→g]() }
          method f(int other) { }
          entry do [f→g](); f(1)
        }
        scchart B { method [‸f→g]() { } }"#,
        "g",
    );
    check(
        r#"scchart A extends B { [→@Was "R" ]override region [R→Q] { initial state S } region is super.[‸R→Q] }
        scchart B { region [R→Q] { initial state T } }"#,
        "Q",
    );
}

#[test]
fn both_ends_of_an_implicit_binding_are_renamed_and_one_end_of_a_written_one() {
    let marked = r#"scchart A { [→@Was "step" ]input signal [1step→pace] bool other
          region { initial state S is B } region { initial state T is B(other to [step→pace]) } }
        scchart B { input bool [2step→pace] during if [step→pace] do { } }"#;
    check(&marked.replace('1', "‸").replace('2', ""), "pace");
    check(&marked.replace('2', "‸").replace('1', ""), "pace");
    check("scchart A { int n initial state S is B(n to [n→m]) } scchart B { input int [‸n→m] }", "m");
}

#[test]
fn what_is_one_thing_by_its_name_stays_one() {
    check(
        r#"scchart A { input signal hit([→@Was "damage" ]int [damage→harm]) initial state S is B(hit) }
        scchart B { input signal blow(int [‸damage→harm]) int n during do n = blow.[damage→harm] }"#,
        "harm",
    );
    check(
        "scchart A { enum [‸E→F] { X } [E→F] e initial state S is B } scchart B { enum [E→F] { X } input [E→F] e }",
        "F",
    );
    check(r#"scchart A { [→@Was "n" ]global int [n→m] initial state S is B } scchart B { global int [‸n→m] }"#, "m");
    let marked = "scchart A { extern task [‸walk→run]() initial state S runs [walk→run]() join to T state T is B }
        scchart B { extern task [walk→run]() initial state S runs [walk→run]() }";
    assert_eq!(
        check_files(&[("a.sctx", marked)], "run"),
        ["The game's code must now provide `run` in place of `walk`."]
    );
}

#[test]
fn a_name_is_followed_through_imports_in_both_directions() {
    check_files(
        &[
            (
                "a.sctx",
                "import \"parts/b\" scchart A { int n = scchart([‸B→C]).N ref [B→C].E e initial state S is [B→C] }",
            ),
            ("parts/b.sctx", "[→@Was \"B\"\n]scchart [B→C] { const int N = 1 enum E { X } }"),
            ("other.sctx", "import \"parts/*\" scchart O extends [B→C] { }"),
            ("far.sctx", "import \"other\" scchart F { ref [B→C] b }"),
            ("stranger.sctx", "scchart X { initial state S is B } scchart B { }"),
        ],
        "C",
    );
    check_files(
        &[
            ("a.sctx", r#"import "b" scchart A { [→@Was "n" ]int [‸n→m] initial state S is B }"#),
            ("b.sctx", r#"scchart B { [→@Was "n" ]input int [n→m] }"#),
            ("c.sctx", r#"import "b" scchart C { [→@Was "n" ]int [n→m] initial state S is B }"#),
        ],
        "m",
    );
}

#[test]
fn a_message_follows_the_only_signal_that_takes_it() {
    let sender = "scchart A { input entity squad entry do send [1claim→ask](self) to squad }";
    let receiver = r#"scchart B { [→@Was "claim" ]input signal [2claim→ask](entity who) }"#;
    for [one, two] in [["‸", ""], ["", "‸"]] {
        let notes =
            check_files(&[("a.sctx", &sender.replace('1', one)), ("b.sctx", &receiver.replace('2', two))], "ask");
        assert_eq!(notes, [""; 0]);
    }
    check(&sender.replace('1', "‸"), "ask");
    let files = [
        ("a.sctx", "scchart A { input entity squad entry do send claim(self) to squad }"),
        ("b.sctx", &receiver.replace('2', "‸")),
        ("c.sctx", "scchart C { input signal claim(entity who) }"),
    ];
    assert!(check_files(&files, "ask")[0].contains("a.sctx:1 still say `claim`, since the signal at c.sctx:1"));
}

#[test]
fn a_reserved_word_is_escaped_only_while_it_must_be() {
    check("scchart A { const int [‸N→^max] = 1 int n = [N→^max] }", "max");
    check("scchart A { const int [‸N→^max] = 1 int n = [N→^max] }", " ^max ");
    check("scchart A { const int [^‸max→N] = 1 int n = [^max→N] }", "N");
    check_script(
        r#"behavior [‸A→"Go \"home\""][→ was "A"] begin sequence switch ["A"→"Go \"home\""] end"#,
        "Go \"home\"",
    );
}

#[test]
fn a_script_has_behaviors_variables_and_actions() {
    check_script(r#"behavior [A→B][→ was "A"] begin sequence stack ["‸A"→"B"] switch [A→B] log "A" end"#, "B");
    check_script(
        r#"output integer n
        behavior A begin variable integer [n→m][→ was "n"] = 1 sequence set [‸n→m] to [n→m] + 1 end
        behavior B begin sequence set n to 1 end"#,
        "m",
    );
    check_script("input float walk\nbehavior A begin sequence\n[walk→run] walk\n[‸walk→run] 2\nend", "run");
}

#[test]
fn broken_text_without_the_name_is_no_obstacle() {
    let marked = r#"scchart Ä { [→@Was "n" ]int [‸n→m]
          initial state S if [n→m] > unknown go to Nowhere
          state T if ) go to S
          state U if [n→m] go to S
        }"#;
    check_broken(&[("a.sctx", &marked.replace("Ä {", "A { /* ü🚪 */"))], "m");
}
