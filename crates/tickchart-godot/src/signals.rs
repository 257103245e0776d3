//! A chart's output signals as signals of its node.

use godot::classes::object::ConnectFlags;
use godot::prelude::*;

use crate::actor::Actor;
use crate::convert;
use crate::model::{Model, Signal};

fn add(node: &mut Gd<Node>, signal: &Signal) {
    let mut arguments = VarArray::new();
    for parameter in &signal.parameters {
        let ty = if parameter.length > 0 { VariantType::ARRAY } else { convert::variant_type(parameter.kind.ty) };
        arguments.push(&vdict! { "name" => parameter.name.as_str(), "type" => ty.ord() });
    }
    node.add_user_signal_ex(&GString::from(&signal.member)).arguments(&arguments).done();
}

/// With a signal of the node and one of its script under one name, Godot would save each connection twice.
fn leave_to_script(node: &mut Gd<Node>, name: &StringName) {
    let connections = node.get_signal_connection_list(name);
    node.remove_user_signal(name);
    for connection in connections.iter_shared() {
        let field = |key: &str| connection.get(key).unwrap_or_default();
        if let (Ok(callable), Ok(flags)) = (field("callable").try_to::<Callable>(), field("flags").try_to::<u32>()) {
            node.connect_flags(name, &callable, ConnectFlags::from_ord(flags.into()));
        }
    }
}

impl Actor {
    pub fn add_signals(&self, model: &Model) {
        let mut node = self.node();
        let script = node.get_script();
        for signal in model.signals.iter().filter(|signal| signal.is_output) {
            let is_scripts = script.as_ref().is_some_and(|script| script.has_script_signal(&signal.member));
            if is_scripts && node.has_user_signal(&signal.member) {
                leave_to_script(&mut node, &signal.member);
            } else if !node.has_signal(&signal.member) {
                add(&mut node, signal);
            }
        }
    }

    /// Those with connections stay, since the next chart may have them too.
    pub fn remove_signals(&self) {
        let (Some(pool), mut node) = (self.pool(), self.node()) else { return };
        for signal in pool.model().signals.iter().filter(|signal| signal.is_output) {
            if node.has_user_signal(&signal.member) && node.get_signal_connection_list(&signal.member).is_empty() {
                node.remove_user_signal(&signal.member);
            }
        }
    }
}
