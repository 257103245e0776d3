//! What the analysis keeps for editors. In these texts, `‹n›` marks a place.

use tickchart_compiler::analysis::{Analysis, DefinitionKind, Type};
use tickchart_compiler::{NoImports, Options, analyse};
use tickchart_program::FileId;

struct Marked {
    analysis: Analysis,
    marks: Vec<usize>,
}

const FILE: FileId = FileId(0);

impl Marked {
    fn new(name: &str, marked: &str) -> Self {
        let (mut text, mut marks) = (String::new(), Vec::new());
        for (position, part) in marked.split(['‹', '›']).enumerate() {
            if position % 2 == 0 {
                text += part;
            } else {
                assert_eq!(part.parse(), Ok(marks.len()));
                marks.push(text.len());
            }
        }
        Self { analysis: analyse(name, text.as_bytes(), &Options::default(), &mut NoImports).unwrap(), marks }
    }

    /// The definition that starts at a mark has this kind, and is used at exactly those marks.
    #[track_caller]
    fn check(&self, definition: usize, kind: DefinitionKind, uses: &[usize]) {
        let index = &self.analysis.index;
        let id = index.definition_at(FILE, self.marks[definition]).unwrap();
        assert_eq!(
            (index.definitions[id.0].span.range().start, index.definitions[id.0].kind),
            (self.marks[definition], kind)
        );
        let expected: Vec<usize> = uses.iter().map(|mark| self.marks[*mark]).collect();
        assert_eq!(index.references_to(id).map(|span| span.range().start).collect::<Vec<_>>(), expected);
        assert!(expected.iter().all(|offset| index.definition_at(FILE, *offset) == Some(id)));
    }

    fn visible(&self, mark: usize) -> Vec<&str> {
        let index = &self.analysis.index;
        index.visible_at(FILE, self.marks[mark]).into_iter().map(|id| index.definitions[id.0].name.as_str()).collect()
    }

    fn type_at(&self, mark: usize) -> Option<&Type> {
        self.analysis.index.type_at(FILE, self.marks[mark])
    }

    fn codes(&self) -> Vec<&str> {
        self.analysis.diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
    }
}

#[test]
fn every_kind_of_name_leads_to_its_definition() {
    use DefinitionKind::*;
    let chart = Marked::new(
        "chart.sctx",
        "scchart Guard {
           enum ‹0›Mood { ‹1›Calm, Angry }
           ‹2›Mood mood = ‹3›Mood.‹4›Calm
           input signal ‹5›hit(int ‹6›damage)
           const int ‹7›SLOTS = 2
           struct { int ‹8›rounds } ‹9›guns[‹10›SLOTS]
           extern void ‹11›play(int sound)
           method ‹12›fire() { ‹13›fire(0) }
           method ‹14›fire(int ‹15›slot) { ‹16›again: ‹17›guns[‹18›slot].‹19›rounds-- if false { goto ‹20›again } }
           region ‹21›Mind {
             initial state ‹22›Idle
             if ‹23›hit do ‹24›play(‹25›hit.‹26›damage); ‹27›fire() go to ‹28›Busy
             state ‹29›Busy is ‹30›Wait(3 to ‹31›time)
           }
           region { initial state Watch if state(‹32›Mind.‹33›Idle) go to Watch }
         }
         scchart ‹34›Wait { input int ‹35›time  initial state S if after(‹36›time) go to S }",
    );
    assert_eq!(chart.codes(), [""; 0]);
    let expected: [(usize, DefinitionKind, &[usize]); 17] = [
        (0, Enumeration, &[2, 3]),
        (1, EnumValue, &[4]),
        (5, Signal, &[23, 25]),
        (6, Parameter, &[26]),
        (7, Constant, &[10]),
        (8, Variable, &[19]),
        (9, Record, &[17]),
        (11, Function, &[24]),
        (12, Method, &[27]),
        (14, Method, &[13]),
        (15, Parameter, &[18]),
        (16, Label, &[20]),
        (21, Region, &[32]),
        (22, State, &[33]),
        (29, State, &[28]),
        (34, Chart, &[30]),
        (35, Variable, &[31, 36]),
    ];
    expected.into_iter().for_each(|(definition, kind, uses)| chart.check(definition, kind, uses));
}

#[test]
fn a_scope_sees_outwards_and_the_nearest_name_wins() {
    let chart = Marked::new(
        "chart.sctx",
        "scchart C { input float ‹0›x, y[2]  during if ‹1›x > 0 do y[0] = 1
           initial state A { vec2 ‹2›x  entry do { int z  z = ‹3›x.y } }
           if ‹4›length(‹5›x) ‹6›> 1 go to B
           state B is Other }
         scchart Other { int own  entry do ‹7›own = 1 }",
    );
    chart.check(0, DefinitionKind::Variable, &[1]);
    chart.check(2, DefinitionKind::Variable, &[3, 5]);
    assert_eq!(chart.visible(1), ["x", "y"]);
    assert_eq!(chart.visible(3), ["z", "x", "A", "B", "y"]);
    assert_eq!(chart.visible(5), ["x", "A", "B", "y"]);
    assert_eq!(chart.visible(7), ["own"]);
    assert_eq!([4, 5, 6].map(|mark| chart.type_at(mark)), [Type::Float, Type::Vec2, Type::Bool].each_ref().map(Some));
    let y = chart.analysis.index.definitions.iter().find(|definition| definition.name == "y").unwrap();
    assert_eq!((&y.ty, &y.shape[..]), (&Some(Type::Float), &[2][..]));
}

#[test]
fn text_that_nothing_uses_is_analysed_too() {
    let chart = Marked::new(
        "chart.sctx",
        "scchart Main { int ‹0›n  method int never() { return ‹1›n } }  scchart Spare { int ‹2›m  during do ‹3›m++ }",
    );
    chart.check(0, DefinitionKind::Variable, &[1]);
    chart.check(2, DefinitionKind::Variable, &[3]);
}

#[test]
fn text_that_is_used_twice_has_one_entry() {
    let chart = Marked::new(
        "chart.sctx",
        "scchart Main { region for i : 0 to 2 { initial state A is Part } }  scchart Part { int ‹0›n  during do ‹1›n++ }",
    );
    chart.check(0, DefinitionKind::Variable, &[1]);
    assert_eq!(chart.analysis.index.definitions.iter().filter(|definition| definition.name == "n").count(), 1);
}

#[test]
fn broken_text_is_analysed_around_its_errors() {
    let chart = Marked::new(
        "chart.sctx",
        "scchart Door {\n  input bool ‹0›near\n  initial state Closed {\n    int tries\n  if ‹1›near go to ‹2›Open\n  \
         state ‹3›Open\n  if near && go to‹4›\n  if !‹5›near go to Closed\n}",
    );
    assert_eq!(chart.codes(), ["syntax", "syntax"]);
    chart.check(0, DefinitionKind::Variable, &[1, 5]);
    chart.check(3, DefinitionKind::State, &[2]);
    assert_eq!(chart.visible(4), ["Closed", "Open", "near"]);
}

#[test]
fn a_script_is_analysed_around_its_errors() {
    let script = Marked::new(
        "script.behavior",
        "output integer ‹0›laps\nbehavior Patrol begin variable float ‹1›rest sequence\n  set ‹2›laps to ‹3›laps + 1\n  if then\n  \
         idle ‹4›rest * ‹5›pace\n  stack ‹6›Hide\nend\nbehavior ‹7›Hide begin sequence idle ‹8›pace",
    );
    assert_eq!(script.codes(), ["syntax", "syntax"]);
    script.check(0, DefinitionKind::Variable, &[2, 3]);
    script.check(1, DefinitionKind::Variable, &[4]);
    script.check(5, DefinitionKind::Variable, &[8]);
    script.check(7, DefinitionKind::State, &[6]);
    assert_eq!((script.type_at(3), script.type_at(4)), (Some(&Type::Int), Some(&Type::Float)));
    assert_eq!(script.visible(8), ["Patrol", "Hide", "laps", "pace"]);
}

#[test]
fn properties_and_overridden_text_have_references() {
    let chart = Marked::new(
        "chart.sctx",
        r#"@LTL "G(in(‹0›Out.‹1›In) -> F ‹2›hit_val > 0)", "hit"
        scchart A extends B { override region R { initial state ‹3›Out { initial state ‹4›In } } }
        scchart B { signal int ‹5›hit region R { entry do ‹6›hit(1) } }"#,
    );
    assert_eq!(chart.codes(), [""; 0]);
    chart.check(3, DefinitionKind::State, &[0]);
    chart.check(4, DefinitionKind::State, &[1]);
    chart.check(5, DefinitionKind::Signal, &[2, 6]);
}

#[test]
fn the_index_knows_twins_and_what_is_saved() {
    let chart = Marked::new(
        "chart.sctx",
        "scchart A { const int N = 1 int n extern void f() initial state S is B(n) }
        scchart B { input int bound extern void f() int own }
        scchart Unused { int lost }",
    );
    let index = &chart.analysis.index;
    let twins: Vec<_> = index.twins.iter().map(|pair| pair.map(|id| &index.definitions[id.0].name)).collect();
    assert_eq!(twins, [["f", "f"]]);
    let saved: Vec<_> = index.definitions.iter().filter(|it| it.is_saved).map(|it| &it.name).collect();
    assert_eq!(saved, ["A", "n", "S", "own"]);
}
