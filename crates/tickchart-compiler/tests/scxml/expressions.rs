//! Expressions have the values that ECMAScript gives them.

use crate::actor::Actor;

const CASES: [(&str, &str); 46] = [
    ("1 + 2 * 3 - 4 / 8", "6.5"),
    ("2 ** 3 ** 2", "512"),
    ("-7 % 3", "-1"),
    ("1 / zero", "inf"),
    ("0x10 + 1e2 + .5", "116.5"),
    ("yes + yes", "2"),
    ("yes == 1", "true"),
    ("two !== 2", "false"),
    ("word === 'hi'", "true"),
    ("!word", "false"),
    ("!''", "true"),
    ("!NaN", "true"),
    ("!!-two", "true"),
    ("zero || two", "2"),
    ("two &amp;&amp; 5", "5"),
    ("'' || word", "hi"),
    ("two &amp;&amp; word &amp;&amp; yes ? 1 : 0", "1"),
    ("two > 1 ? 'big' : 'small'", "big"),
    ("5.9 | two", "7"),
    ("-5.9 | 0", "-5"),
    ("4294967297 | 0", "1"),
    ("2147483648 | 0", "-2147483648"),
    ("Infinity | 0", "0"),
    ("1 &lt;&lt; 33", "2"),
    ("-8 >> 1", "-4"),
    ("-1 >>> 0", "4294967295"),
    ("~two", "-3"),
    ("Math.round(-2.5)", "-2"),
    ("Math.round(2.5)", "3"),
    ("Math.trunc(-2.7)", "-2"),
    ("Math.sign(-two)", "-1"),
    ("Math.min(3, two, 5)", "2"),
    ("Math.min(1, zero / zero, 0)", "NaN"),
    ("Math.floor(Math.log10(999))", "2"),
    ("Math.max(two)", "2"),
    ("Math.hypot(3, 4)", "5"),
    ("Math.pow(two, 10)", "1024"),
    ("Math.floor(Math.PI)", "3"),
    ("Math.log2(8)", "3"),
    ("Math.log10(1000)", "3"),
    ("isNaN(zero / zero)", "true"),
    ("isFinite(1 / zero)", "false"),
    ("In('A')", "true"),
    ("In('B')", "false"),
    ("'a' + two + (1 + two) + yes", "a|2|3|true"),
    ("two + 1 + word", "3|hi"),
];

#[test]
fn each_operator_and_function() {
    let logs: String = CASES.iter().map(|(expression, _)| format!("<log expr=\"{expression}\"/>\n")).collect();
    let mut actor = Actor::new(&format!(
        r#"<datamodel>
          <data id="zero"/><data id="two" expr="zero + 2"/><data id="yes">true</data><data id="word" expr="'hi'"/>
        </datamodel>
        <state id="A"><onentry>{logs}</onentry></state><state id="B"/>"#
    ));
    let story = actor.tick(0.0);
    assert_eq!(story.len(), CASES.len());
    for (found, (expression, expected)) in story.iter().zip(CASES) {
        assert_eq!(*found, format!("log {expected}"), "{expression}");
    }
}

#[test]
fn data_has_its_value_before_the_first_tick_and_the_host_can_replace_it() {
    let mut actor = Actor::new(
        r#"<state id="A"><onentry><log expr="speed"/></onentry></state>
        <state id="B"><datamodel><data id="speed" expr="3"/></datamodel></state>"#,
    );
    assert_eq!(actor.get("speed"), "3");
    assert_eq!(actor.set("speed", 8.0).tick(0.0), ["log 8"]);
}

#[test]
fn late_data_gets_its_value_on_the_first_entry_only() {
    let mut actor = Actor::new(
        r#"<scxml binding="late"><state id="A"><transition event="go" target="B"/></state>
        <state id="B">
          <datamodel><data id="visits" expr="10"/></datamodel>
          <onentry><assign location="visits" expr="visits + 1"/></onentry>
          <transition event="go" target="B"/>
        </state></scxml>"#,
    );
    actor.tick(0.0);
    assert_eq!(actor.get("visits"), "0");
    actor.send("go", 0.0).send("go", 0.0).tick(0.0);
    assert_eq!(actor.get("visits"), "12");
}

#[test]
fn each_instance_draws_its_own_random_data() {
    let mut actor = Actor::new(
        r#"<datamodel><data id="luck" expr="Math.random()"/><data id="twice" expr="2 * luck"/></datamodel><state id="A"/>"#,
    );
    let [first, second] = [(); 2].map(|()| {
        actor.instance = actor.chart.create().unwrap();
        actor.tick(0.0);
        ["luck", "twice"].map(|name| actor.get(name).parse::<f64>().unwrap())
    });
    assert!(first[0] != second[0] && first[1] == 2.0 * first[0] && (0.0..1.0).contains(&first[0]), "{first:?}");
}
