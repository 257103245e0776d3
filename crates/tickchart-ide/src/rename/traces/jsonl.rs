//! `.jsonl` traces. Each part of a line is kept as a slice of the text, which gives its place.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use serde_json::{Value, json};
use tickchart_program::{FaultSite, Parameter, ValueType};

use super::vocabulary::{Vocabulary, words};
use super::{Editor, active};

/// Deeper values are refused by the reader of traces.
const NESTING: usize = 40;

/// The keys without their quotes, and the values. There are none unless `json` is an object.
fn members(json: &str) -> Vec<(&str, &str)> {
    let parsed: BTreeMap<String, &RawValue> = serde_json::from_str(json).unwrap_or_default();
    let with_key = |value: &'_ str| {
        let start = value.as_ptr().addr() - json.as_ptr().addr();
        let (before, _) = json[..start].rsplit_once('"')?;
        Some((before.rsplit('"').next()?, &json[start..start + value.len()]))
    };
    parsed.values().filter_map(|value| with_key(value.get())).collect()
}

fn member<'t>(members: &[(&str, &'t str)], key: &str) -> Option<&'t str> {
    members.iter().find(|(own, _)| *own == key).map(|(_, value)| *value)
}

fn items(json: &str) -> Vec<&str> {
    serde_json::from_str::<Vec<&RawValue>>(json).unwrap_or_default().into_iter().map(RawValue::get).collect()
}

fn string(json: &str) -> Option<String> {
    serde_json::from_str(json).ok()
}

/// `"name"`, or `{"name": "name", "detail": …}`.
fn named<'t>(json: &'t str, detail: &str) -> (&'t str, Option<&'t str>) {
    let members = members(json);
    (member(&members, "name").unwrap_or(json), member(&members, detail))
}

pub fn update(editor: &mut Editor, names: &Vocabulary) {
    for (line, number) in editor.text.lines().zip(1..) {
        let step = members(line);
        let expected = member(&step, "expect").map(members).unwrap_or_default();
        for (key, json) in step.into_iter().chain(expected) {
            match key {
                "set" | "values" => members(json).into_iter().for_each(|it| variable(editor, names, it)),
                "send" | "signals" => items(json).into_iter().for_each(|it| signal(editor, names, it)),
                "returns" => members(json).into_iter().for_each(|it| answers(editor, names, it)),
                "calls" => items(json).into_iter().for_each(|it| call(editor, names, it)),
                "faults" => items(json).into_iter().for_each(|it| fault(editor, names, it)),
                "force" => replace_string(editor, json, string(json).and_then(|path| names.new_state_path(&path))),
                "active" => states(editor, names, json, number),
                _ => {}
            }
        }
    }
}

fn replace_string(editor: &mut Editor, json: &str, new: Option<&str>) {
    if let Some(new) = new.filter(|new| string(json).is_some_and(|old| old != *new)) {
        editor.replace(json, &json!(new).to_string());
    }
}

fn states(editor: &mut Editor, names: &Vocabulary, list: &str, line: usize) {
    let written = items(list);
    let paths: Vec<String> = written.iter().map(|json| string(json).unwrap_or_default()).collect();
    let (new_paths, is_guess) = active::new_paths(names.programs.map(|it| &it.outline), &paths);
    written.into_iter().zip(new_paths).for_each(|(json, new)| replace_string(editor, json, new));
    editor.guess = editor.guess.or(is_guess.then_some(line));
}

fn variable(editor: &mut Editor, names: &Vocabulary, (place, json): (&str, &str)) {
    if let Some(ty) = names.update_place(editor, &words(place).collect::<Vec<_>>()) {
        value(editor, names, json, ty, 0);
    }
}

/// One of this type, or an array of them.
fn value(editor: &mut Editor, names: &Vocabulary, json: &str, ty: ValueType, depth: usize) {
    match json.strip_prefix('"').and_then(|inner| inner.strip_suffix('"')) {
        _ if depth > NESTING || !matches!(ty, ValueType::Enum(_)) => {}
        Some(text) => names.update_enum_value(editor, text, ty),
        None => items(json).into_iter().for_each(|item| value(editor, names, item, ty, depth + 1)),
    }
}

fn arguments(editor: &mut Editor, names: &Vocabulary, list: &str, parameters: &[Parameter]) {
    items(list).into_iter().zip(parameters).for_each(|(json, parameter)| value(editor, names, json, parameter.ty, 0));
}

fn signal(editor: &mut Editor, names: &Vocabulary, json: &str) {
    let (name, data) = named(json, "data");
    let Some([old, new]) = string(name).and_then(|name| names.signal(&name)) else { return };
    replace_string(editor, name, Some(&*new.name).filter(|_| old.name != new.name));
    match (data, &old.parameters[..]) {
        (Some(data), _) if data.starts_with('{') => {
            for (key, json) in members(data) {
                if let Some((old, new)) = old.parameters.iter().zip(&new.parameters).find(|(old, _)| old.name == key) {
                    editor.replace(key, &new.name);
                    value(editor, names, json, old.ty, 0);
                }
            }
        }
        (Some(data), [only]) => value(editor, names, data, only.ty, 0),
        (Some(data), parameters) => arguments(editor, names, data, parameters),
        (None, _) => {}
    }
}

fn answers(editor: &mut Editor, names: &Vocabulary, (name, json): (&str, &str)) {
    let Some(function) = names.function(name) else { return };
    editor.replace(name, names.new_function_name(name).unwrap_or(name));
    for answer in if json.starts_with('[') { items(json) } else { vec![json] } {
        let parts = members(answer);
        if let Some(ty) = function.result {
            value(editor, names, member(&parts, "result").unwrap_or(answer), ty, 0);
        }
        arguments(editor, names, member(&parts, "args").unwrap_or_default(), &function.parameters);
    }
}

fn call(editor: &mut Editor, names: &Vocabulary, json: &str) {
    let (name, list) = named(json, "args");
    let Some(function) = string(name).and_then(|name| names.function(&name)) else { return };
    replace_string(editor, name, names.new_function_name(&function.name));
    arguments(editor, names, list.unwrap_or_default(), &function.parameters);
    // A script says which of its actions it cancels.
    if function.name == "cancel" && names.programs[0].outline.is_scripted {
        for action in items(list.unwrap_or_default()) {
            replace_string(editor, action, string(action).and_then(|action| names.new_function_name(&action)));
        }
    }
}

/// A fault may be expected by its message, which has names, or by its place, which moves.
fn fault(editor: &mut Editor, names: &Vocabulary, json: &str) {
    let part = |site: &FaultSite, key: &str| match key {
        "message" => Some(json!(site.message)),
        "line" => Some(json!(site.location.line)),
        "column" => Some(json!(site.location.column)),
        _ => None,
    };
    let (stated, [old, new]) = (members(json), names.programs);
    let fits = |site: &FaultSite| {
        stated.iter().all(|(key, json)| {
            part(site, key).is_none_or(|own| serde_json::from_str::<Value>(json).is_ok_and(|it| it == own))
        })
    };
    let Some((old, new)) = old.faults.iter().zip(&new.faults).find(|(site, _)| fits(site)) else { return };
    for (key, json) in stated {
        if let Some(moved) = part(new, key).filter(|moved| part(old, key).as_ref() != Some(moved)) {
            editor.replace(json, &moved.to_string());
        }
    }
}
