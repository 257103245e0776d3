//! Breakpoints that are set by a line.

use std::path::Path;

use serde_json::json;
use tempfile::TempDir;
use tickchart::LoadOptions;

use crate::client::{Client, items};

#[test]
fn a_line_arms_every_use_of_its_chart() {
    let mind = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../godot-addon/demo/tanks/charts/npc.sctx");
    let client = Client::new(&mind, &LoadOptions::default(), 1.0, TempDir::new().unwrap());
    let view = client.step(json!({}));
    let low = &view.state("Sensors.Fuel.Low")["location"];
    let toggle = |line| client.command(json!({"do": "breakOnLine", "file": low["file"], "line": line}));
    let line = low["line"].as_u64().unwrap();
    toggle(line).unwrap();
    for (input, state) in [("fuel", "Sensors.Fuel.Low"), ("health", "Sensors.Armour.Low")] {
        assert_eq!(client.step(json!({"set": {input: 10}})).0["stoppedAt"], state);
    }

    let key = &view.state("Sensors.Armour.Low")["key"];
    client.command(json!({"do": "breakpoint", "state": key, "isOn": false})).unwrap();
    toggle(line).unwrap();
    assert_eq!(client.view().0["breakpoints"], json!([]));

    toggle(line + 1).unwrap();
    let view = client.step(json!({"set": {"fuel": 100}}));
    assert_eq!((&view.0["stoppedAt"], items(&view.0["transitionBreakpoints"]).count()), (&json!("Low → Enough"), 2));
    assert_eq!(toggle(1).unwrap_err(), "Line 1 has no state or transition to stop at.");
}
