//! What diagrams and debuggers are told about a chart.

use tickchart_program::History;

use crate::compiled;

const EDITED: &str = r#"<?xml version="1.0"?>
<sc:scxml xmlns:sc="http://www.w3.org/2005/07/scxml" xmlns:ed="urn:editor" ed:zoom="2" name="Radio" initial="Off">
  <ed:layout><ed:box x="1" y="2"/></ed:layout>
  <sc:datamodel><sc:data id="charge" expr="5"/><sc:data id="volume" expr="1"/></sc:datamodel>
  <sc:parallel id="On" ed:colour="red">
    <sc:onentry><sc:assign location="charge" expr="charge - 1"/><sc:send event="low" delay="250ms"/></sc:onentry>
    <sc:state id="Band" initial="Fm"><sc:history id="Last" type="deep"/><sc:state id="Am"/><sc:state id="Fm"/></sc:state>
    <sc:state id="Light"/>
  </sc:parallel>
  <sc:state id="Off">
    <sc:transition event="power" cond="charge &gt; 0 &amp;&amp; !In('Am')" target="Last"><sc:raise event="hum"/></sc:transition>
  </sc:state>
</sc:scxml>"#;

#[test]
fn the_outline_shows_the_chart_as_written_without_the_editors_data() {
    let compilation = compiled(EDITED);
    assert_eq!(compilation.diagnostics, []);
    let outline = compilation.program.unwrap().outline;
    let names: Vec<_> = outline.states.iter().map(|state| (&*state.name, state.regions.len())).collect();
    assert_eq!(names, [("Radio", 1), ("On", 2), ("Band", 1), ("Am", 0), ("Fm", 0), ("Light", 0), ("Off", 0)]);
    let initials: Vec<_> = outline.regions.iter().map(|region| &*outline.states[region.initial.index()].name).collect();
    assert_eq!(initials, ["Off", "Band", "Fm", "Light"]);
    assert_eq!(outline.states[1].actions, ["entry / charge = charge - 1", "entry / send low after 0.25s"]);

    let edge = &outline.transitions[0];
    assert_eq!((&*edge.trigger, &*edge.effects), ("power [charge > 0 && !In('Am')]", "raise hum"));
    assert_eq!((edge.target.index(), edge.history), (2, History::Deep));
    assert_eq!(outline.probes.iter().map(|probe| &*probe.text).collect::<Vec<_>>(), ["charge > 0", "!In('Am')"]);
    let variables: Vec<_> = outline.variables.iter().map(|it| (&*it.name, it.inbox.is_some(), it.is_output)).collect();
    assert_eq!(variables, [("charge", true, true), ("volume", true, false)]);
}
