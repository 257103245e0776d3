//! Tells the parameters that a scene gives a node from those that a script does.
//!
//! Godot sets both alike. But a scene does so while it is being built, and only afterwards does its root get the
//! scene's path, or an owner if it is a scene inside another.

use godot::prelude::*;

use crate::actor::Actor;
use crate::model::Variable;
use crate::saves::top;

/// A parameter that was set before the node first entered the tree.
pub struct Candidate {
    name: StringName,
    value: Variant,
    /// The outermost node at that time, and its scene's path.
    top: InstanceId,
    path: GString,
}

impl Candidate {
    fn is_from_scene(&self) -> bool {
        let top = Gd::<Node>::try_from_instance_id(self.top);
        top.is_ok_and(|top| top.get_scene_file_path() != self.path || top.get_owner().is_some())
    }
}

impl Actor {
    pub fn note_parameter(&self, variable: &Variable, value: &Variant) {
        if !variable.is_parameter || self.state().has_entered {
            return;
        }
        let Some(top) = top(&self.node()) else { return };
        let (name, value, path) = (variable.name.clone(), value.clone(), top.get_scene_file_path());
        self.state().candidates.push(Candidate { name, value, top: top.instance_id(), path });
    }

    /// Call it when the node enters the tree.
    pub fn tune_from_scene(&self) {
        let mut state = self.state();
        state.has_entered = true;
        let candidates = std::mem::take(&mut state.candidates);
        drop(state);
        for Candidate { name, value, .. } in candidates.into_iter().filter(Candidate::is_from_scene) {
            self.with(&name, |pool, instance| {
                let model = pool.model();
                let Some(variable) = model.variable(&name) else { return Ok(()) };
                // A script may have set another value since.
                let present = pool.read(instance, variable)?;
                pool.write_with(variable, &value, |id, value| instance.tune(id, value))?;
                pool.write(instance, variable, &present)
            });
        }
    }
}
