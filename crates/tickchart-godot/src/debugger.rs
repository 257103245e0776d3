//! The game's side of the editor's debugger tab, and of reloading from the editor. See `debugger_plugin.gd`.

use godot::classes::ResourceLoader;
use godot::prelude::*;

use crate::abi::Type;
use crate::actor::Actor;
use crate::{batch, convert, engine};

const PREFIX: &str = "tickchart";
/// More would flood the connection. The tab's filter reaches the others.
const MOST_LISTED: usize = 200;

fn call(method: &str, arguments: &[Variant]) -> Variant {
    engine::call("EngineDebugger", method, arguments)
}

pub fn is_active() -> bool {
    !engine::is_editor() && call("is_active", &[]).booleanize()
}

pub fn listen(capture: &Callable) {
    if is_active() {
        call("register_message_capture", &[PREFIX.to_variant(), capture.to_variant()]);
        call("send_message", vslice!["tickchart:ready", VarArray::new()]);
    }
}

pub fn stop_listening() {
    if is_active() {
        call("unregister_message_capture", vslice![PREFIX]);
    }
}

pub fn answer(message: &str, data: &VarArray) -> Option<()> {
    match message {
        "poll" => poll(&data.get(0)?.to_string(), &data.get(1)?.stringify()),
        "reload" => {
            let (path, mut loader) = (data.get(0)?.stringify(), ResourceLoader::singleton());
            if loader.has_cached(&path) {
                loader.load(&path)?.set("data", &data.get(1)?);
            }
        }
        _ => return None,
    }
    Some(())
}

fn poll(chosen: &str, filter: &GString) {
    let filter = filter.to_string().to_lowercase();
    let actors: Vec<_> = batch::pools().iter().flat_map(|pool| pool.roster.actors()).collect();
    let id = |actor: &Actor| convert::entity(&actor.node()).to_string();
    let labelled = actors.iter().map(|actor| (id(actor), actor.label()));
    let mut listed = VarDictionary::new();
    for (id, label) in labelled.filter(|(_, label)| label.to_lowercase().contains(&filter)).take(MOST_LISTED) {
        listed.set(id.as_str(), label.as_str());
    }
    let details = actors.iter().find(|actor| id(actor) == chosen).and_then(|actor| describe(actor));
    call("send_message", vslice!["tickchart:report", varray![&listed, &details.unwrap_or_default()]]);
}

fn describe(actor: &Actor) -> Option<VarDictionary> {
    let (pool, instance) = (actor.pool()?, actor.instance());
    let model = pool.model();
    let mut states = VarArray::new();
    for state in instance.active_states().ok()? {
        let seconds = format!("{:.1}", instance.time_in_state(state).unwrap_or(0.0));
        states.push(&varray![&model.state_path(state), seconds.as_str()]);
    }
    let mut variables = VarArray::new();
    for variable in &model.variables {
        let value = pool.read(instance, variable).ok()?;
        let number = value.try_to::<u32>().ok().filter(|_| variable.kind.ty == Type::Int);
        let name = number.and_then(|number| variable.kind.names.get(number as usize));
        variables.push(&varray![&variable.name, &name.map_or_else(|| value.stringify(), GString::from)]);
    }
    let row = |cells: &[String; 3]| cells.iter().map(GString::from).collect::<PackedStringArray>().to_variant();
    let transitions: VarArray = actor.state().history.iter().rev().map(row).collect();
    Some(vdict! { "states" => &states, "variables" => &variables, "transitions" => &transitions })
}
