//! Ticks all nodes of all charts at one place in the frame.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use godot::classes::node::{InternalMode, ProcessMode};
use godot::classes::object::ConnectFlags;
use godot::classes::{Engine, SceneTree};
use godot::prelude::*;
use parking_lot::Mutex;

use crate::actor::Actor;
use crate::actor_table::TickMode;
use crate::pool::Pool;
use crate::{debugger, delivery, engine, scratch};

const PRIORITY_SETTING: &str = "tickchart/batch/process_priority";
const DEFAULT_PRIORITY: i32 = 100;

/// In the order in which they got their first node. A crowd's has no nodes, and is only here for the debugger.
static POOLS: Mutex<Vec<Weak<Pool>>> = Mutex::new(Vec::new());
static IS_REQUESTED: AtomicBool = AtomicBool::new(false);
static IS_IN_TREE: AtomicBool = AtomicBool::new(false);

thread_local! {
    static TICKING: Cell<Vec<Arc<Pool>>> = Cell::default();
    static ATTENDED: Cell<Vec<Arc<Actor>>> = Cell::default();
}

pub fn register(pool: &Arc<Pool>) {
    let mut pools = POOLS.lock();
    if !pools.iter().any(|known| known.as_ptr() == Arc::as_ptr(pool)) {
        pools.retain(|known| known.strong_count() > 0);
        pools.push(Arc::downgrade(pool));
    }
}

pub fn pools() -> Vec<Arc<Pool>> {
    POOLS.lock().iter().filter_map(Weak::upgrade).collect()
}

fn tick_every_pool(mode: TickMode, delta: f64) {
    scratch::with(&TICKING, |pools| {
        pools.extend(POOLS.lock().iter().filter_map(Weak::upgrade));
        tick(pools, mode, delta);
    });
}

/// Reads bound inputs, ticks every pool, writes bound outputs, sends signals, and runs update callbacks.
pub fn tick(pools: &[Arc<Pool>], mode: TickMode, delta: f64) {
    scratch::with(&ATTENDED, |with_updates| {
        pools.iter().for_each(|pool| pool.actors.list_with_updates(mode, with_updates));
        around_ticks(with_updates, delta, || {
            for pool in pools.iter().filter(|pool| pool.actors.has_running(mode)) {
                pool.actors.arm(mode);
                pool.run_tick(|| pool.chart.tick_all(delta));
            }
        });
    });
}

pub fn around_ticks(with_updates: &[Arc<Actor>], delta: f64, ticks: impl FnOnce()) {
    delivery::after(|| {
        with_updates.iter().for_each(|actor| actor.read_bound_inputs());
        ticks();
        with_updates.iter().for_each(|actor| actor.write_bound_outputs());
    });
    with_updates.iter().for_each(|actor| actor.update_states(delta));
}

/// Has the batch node added before the next nodes process. The root takes no children while a scene is entering.
pub fn request() {
    if engine::is_editor() || !godot::init::is_main_thread() || IS_REQUESTED.load(Ordering::Relaxed) {
        return;
    }
    let Some(Ok(mut tree)) = Engine::singleton().get_main_loop().map(Gd::try_cast::<SceneTree>) else { return };
    IS_REQUESTED.store(true, Ordering::Relaxed);
    for signal in ["physics_frame", "process_frame"] {
        let Some(root) = tree.get_root() else { return };
        let add = move |_: &[&Variant]| {
            if !IS_IN_TREE.swap(true, Ordering::Relaxed) {
                let mut batch = TickchartBatch::new_alloc();
                batch.set_name("TickchartBatch");
                batch.set_process_mode(ProcessMode::ALWAYS);
                root.clone().add_child_ex(&batch).internal(InternalMode::BACK).done();
            }
        };
        let add = Callable::from_linked_fn("add_tickchart_batch", &tree, add);
        tree.connect_flags(signal, &add, ConnectFlags::ONE_SHOT);
    }
}

#[derive(GodotClass)]
#[class(init, internal, base = Node)]
struct TickchartBatch {
    base: Base<Node>,
}

#[godot_api]
impl INode for TickchartBatch {
    #[func(gd_self)]
    fn enter_tree(this: Gd<Self>) {
        if let Some(mut settings) = engine::singleton("ProjectSettings") {
            settings.connect("settings_changed", &this.callable("apply_priority"));
        }
        debugger::listen(&this.callable("capture"));
        Self::apply_priority(this);
    }

    fn exit_tree(&mut self) {
        debugger::stop_listening();
        IS_IN_TREE.store(false, Ordering::Relaxed);
        IS_REQUESTED.store(false, Ordering::Relaxed);
    }

    #[func(gd_self)]
    fn physics_process(_this: Gd<Self>, delta: f64) {
        tick_every_pool(TickMode::Physics, delta);
    }

    #[func(gd_self)]
    fn process(_this: Gd<Self>, delta: f64) {
        tick_every_pool(TickMode::Idle, delta);
    }
}

#[godot_api]
impl TickchartBatch {
    #[func(gd_self)]
    fn apply_priority(mut this: Gd<Self>) {
        let priority = engine::setting(PRIORITY_SETTING, DEFAULT_PRIORITY);
        this.set_process_priority(priority);
        this.set_physics_process_priority(priority);
    }

    #[func(gd_self)]
    fn capture(_this: Gd<Self>, message: GString, data: VarArray) -> bool {
        debugger::answer(&message.to_string(), &data).is_some()
    }
}
