//! The engine's singletons that the small build of the bindings has no types for.

use godot::classes::Engine;
use godot::prelude::*;

pub fn singleton(name: &str) -> Option<Gd<Object>> {
    Engine::singleton().get_singleton(name)
}

pub fn call(singleton_name: &str, method: &str, arguments: &[Variant]) -> Variant {
    singleton(singleton_name).map(|mut object| object.call(method, arguments)).unwrap_or_default()
}

pub fn is_editor() -> bool {
    Engine::singleton().is_editor_hint()
}

/// The `name` of each entry in a list of properties or methods.
pub fn names_in(list: &Array<VarDictionary>) -> impl Iterator<Item = String> {
    list.iter_shared().filter_map(|entry| entry.get("name")).map(|name| name.to_string())
}

/// A project setting, or `default` if it is missing or of another type.
pub fn setting<T: FromGodot + ToGodot>(name: &str, default: T) -> T {
    call("ProjectSettings", "get_setting", &[name.to_variant(), default.to_variant()]).try_to().unwrap_or(default)
}
