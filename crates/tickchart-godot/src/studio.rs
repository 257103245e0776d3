//! The listener that `tickchart studio --attach` talks to.

use std::sync::OnceLock;

use godot::prelude::*;

use crate::{abi, engine, report};

const SETTING: &str = "tickchart/debugger/listen";
const PORT_SETTING: &str = "tickchart/debugger/port";
const ARGUMENT: &str = "--tickchart-debugger";

static IS_LISTENING: OnceLock<bool> = OnceLock::new();

/// A box that was left ticked must not open a port on a player's machine.
fn is_wanted() -> bool {
    let arguments = engine::call("OS", "get_cmdline_user_args", &[]).try_to::<PackedStringArray>().unwrap_or_default();
    !engine::is_editor()
        && engine::call("OS", "is_debug_build", &[]).booleanize()
        && (engine::setting(SETTING, false) || arguments.contains(ARGUMENT))
}

pub fn is_listening() -> bool {
    IS_LISTENING.get() == Some(&true)
}

/// Only the first call does anything.
pub fn start_if_wanted() {
    IS_LISTENING.get_or_init(|| {
        let start = || report::once("", PORT_SETTING, abi::start_debugger(engine::setting(PORT_SETTING, 0)));
        let Some(address) = is_wanted().then(start).flatten() else { return false };
        godot_print!("Tickchart is listening: tickchart studio --attach {address}");
        true
    });
}

/// The listener's thread must end before the library is unloaded.
pub fn stop() {
    if is_listening() {
        abi::c::tickchart_debugger_stop();
    }
}
