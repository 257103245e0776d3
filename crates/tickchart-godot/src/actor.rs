//! All that a chart node knows, kept outside the node.
//!
//! The bindings abort if a node is freed while its Rust struct is borrowed, and any script may free it. So whatever
//! can run a script works on this instead, and holds no lock meanwhile.

use std::cell::Cell;
use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};

use godot::prelude::*;
use parking_lot::{Mutex, MutexGuard};

use crate::abi::{Error, Instance, Result, c};
use crate::actor_table::TickMode;
use crate::asset::Asset;
use crate::bindings::Binding;
use crate::pool::Pool;
use crate::{batch, engine, report, scratch, studio};

thread_local! {
    static UPDATING: Cell<Vec<u32>> = Cell::default();
}

pub struct Actor {
    /// The handle, apart from the state so that a typed setter takes no lock of ours.
    instance: AtomicU64,
    holds: AtomicU32,
    has_callbacks: AtomicBool,
    node: Gd<Node>,
    state: Mutex<State>,
}

#[expect(unsafe_code, reason = "this is the boundary with Godot")]
// SAFETY: Godot lets a node move between threads, and counts the references in its values atomically.
unsafe impl Send for Actor {}
#[expect(unsafe_code, reason = "this is the boundary with Godot")]
// SAFETY: its Godot values are behind the lock, but for the node, which Godot's own thread rules guard.
unsafe impl Sync for Actor {}

#[derive(Default)]
pub struct State {
    pub asset: Option<Arc<Asset>>,
    /// The chart's pool, if it compiles. In the editor the node has no instance in it.
    pool: Option<Arc<Pool>>,
    slot: usize,
    /// Properties that no instance holds: all in the editor, and in a game those that wait for a working chart.
    pub stored: Vec<(StringName, Variant)>,
    pub mode: TickMode,
    pub is_paused: bool,
    pub is_in_tree: bool,
    /// Whether it has ever been in the tree; until then, the parameters that were set.
    pub has_entered: bool,
    pub candidates: Vec<crate::tuning::Candidate>,
    /// Whether the tree's pause or the process mode stops it.
    pub is_suspended: bool,
    pub time_scale: f64,
    pub target: NodePath,
    pub bindings: Vec<Binding>,
    callbacks: Vec<Callbacks>,
}

#[derive(Clone)]
pub struct Callbacks {
    pub state: u32,
    pub begin: Option<Callable>,
    pub update: Option<Callable>,
    pub exit: Option<Callable>,
}

/// While it lives, the node is sending signals and cannot be deleted.
pub struct Hold<'a>(&'a AtomicU32);

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

impl Actor {
    pub fn new(node: Gd<Node>) -> Arc<Self> {
        let state = Mutex::new(State { time_scale: 1.0, target: "..".into(), ..State::default() });
        Arc::new(Self { instance: 0.into(), holds: 0.into(), has_callbacks: false.into(), node, state })
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    #[inline]
    pub fn instance(&self) -> Instance {
        Instance(self.instance.load(Relaxed))
    }

    pub fn node(&self) -> Gd<Node> {
        self.node.clone()
    }

    pub fn pool(&self) -> Option<Arc<Pool>> {
        self.state().pool.clone()
    }

    pub fn hold(&self) -> Hold<'_> {
        self.holds.fetch_add(1, Relaxed);
        Hold(&self.holds)
    }

    pub fn is_held(&self) -> bool {
        self.holds.load(Relaxed) > 0
    }

    pub fn label(&self) -> String {
        if self.node.is_inside_tree() { self.node.get_path().to_string() } else { self.node.to_string() }
    }

    pub fn target(&self) -> Option<Gd<Object>> {
        let path = self.state().target.clone();
        self.find(&path).map(Gd::upcast)
    }

    pub fn find(&self, path: &NodePath) -> Option<Gd<Node>> {
        let is_reachable = self.node.is_inside_tree() || !path.is_absolute();
        is_reachable.then(|| self.node.get_node_or_null(path)).flatten()
    }

    /// Works on the instance, and reports a failure once for each subject.
    pub fn with<T>(&self, subject: impl Hash, work: impl FnOnce(&Arc<Pool>, Instance) -> Result<T>) -> Option<T> {
        match (self.pool(), self.instance()) {
            (Some(pool), instance) if instance != Instance::NONE => pool.attempt(subject, work(&pool, instance)),
            _ => self.refuse(),
        }
    }

    /// Explains why there is no instance, unless the chart's own errors have.
    pub fn refuse<T>(&self) -> Option<T> {
        let message = match (self.state().asset.is_some(), engine::is_editor()) {
            (_, true) => "a TickchartNode does not run in the editor",
            (false, _) => "this TickchartNode has no chart",
            (true, _) => return None,
        };
        report::once("", message, Err(Error::new(c::TICKCHART_INVALID_INSTANCE, message)))
    }

    pub fn set_asset(self: &Arc<Self>, asset: Option<Arc<Asset>>) {
        self.store_inputs();
        self.remove_signals();
        self.detach();
        self.state().asset = asset;
        self.refresh();
    }

    /// Catches up with the chart, after it was assigned, mended or reloaded.
    pub fn refresh(self: &Arc<Self>) {
        let asset = self.state().asset.clone();
        let pool = asset.and_then(|asset| asset.pool());
        self.state().pool.clone_from(&pool);
        if let Some(pool) = &pool {
            self.add_signals(&pool.model());
            self.follow_renamings(&pool.model());
        }
        if engine::is_editor() {
            self.node().call_deferred("notify_property_list_changed", &[]);
            self.refresh_warnings();
        } else if let Some(pool) = pool.filter(|_| self.instance() == Instance::NONE) {
            pool.attempt("create", self.attach(&pool));
        }
    }

    pub fn refresh_warnings(&self) {
        if engine::is_editor() {
            self.node().call_deferred("update_configuration_warnings", &[]);
        }
    }

    fn attach(self: &Arc<Self>, pool: &Arc<Pool>) -> Result {
        let instance = match pool.chart.create() {
            Err(error) if error.status == c::TICKCHART_BUSY => {
                let actor = Arc::clone(self);
                pool.actors.postpone(move || actor.refresh());
                return Ok(());
            }
            created => created?,
        };
        let slot = instance.slot()?;
        instance.set_user_value(slot.into())?;
        self.instance.store(instance.0, Relaxed);
        pool.actors.join(slot as usize, self, instance);
        batch::register(pool);
        self.state().slot = slot as usize;
        self.apply_time_scale();
        self.reschedule();
        self.announce_name();
        let stored = std::mem::take(&mut self.state().stored);
        for (name, value) in stored {
            self.set_property(&name, &value);
        }
        Ok(())
    }

    /// Gives up the instance and the chart, without running any actions.
    pub fn detach(&self) {
        let mut state = self.state();
        let (slot, pool, _asset) = (state.slot, state.pool.take(), state.asset.take());
        let _callbacks = std::mem::take(&mut state.callbacks);
        drop(state);
        if let Some(pool) = pool.filter(|_| self.instance.swap(0, Relaxed) != 0) {
            pool.actors.leave(slot);
        }
    }

    /// Tells the pool in which batch, if any, the instance ticks.
    pub fn reschedule(&self) {
        let state = self.state();
        let Some(pool) = state.pool.clone().filter(|_| self.instance() != Instance::NONE) else { return };
        let runs_in = (state.is_in_tree && !state.is_suspended && !state.is_paused).then_some(state.mode);
        let needs_update = !state.bindings.is_empty() || state.callbacks.iter().any(|it| it.update.is_some());
        let slot = state.slot;
        drop(state);
        pool.actors.update(slot, runs_in, needs_update);
    }

    /// Has the studio list the instance under its node's path.
    pub fn announce_name(&self) {
        if let Some(pool) = self.pool().filter(|_| studio::is_listening()) {
            let (instance, name) = (self.instance(), self.label());
            pool.actors.when_free(move || instance.set_name(&name));
        }
    }

    pub fn apply_time_scale(&self) {
        let (instance, scale) = (self.instance(), self.state().time_scale);
        if let Some(pool) = self.pool() {
            pool.actors.when_free(move || instance.set_time_scale(scale));
        }
    }

    /// Ticks this instance alone, which also works outside the tree.
    pub fn tick(self: &Arc<Self>, delta: f64) {
        if matches!(&*self.state(), state if state.is_paused || state.is_suspended) {
            return;
        }
        batch::around_ticks(std::slice::from_ref(self), delta, || {
            self.with("tick", |pool, instance| {
                instance.set_paused(false)?;
                pool.run_tick(|| instance.tick(delta));
                self.reschedule();
                Ok(())
            });
        });
    }

    pub fn set_callbacks(&self, callbacks: Callbacks) {
        let mut state = self.state();
        let at = state.callbacks.iter().position(|known| known.state == callbacks.state);
        // It is dropped after the lock, since that can free a script's objects.
        let _replaced = at.map(|at| state.callbacks.remove(at));
        state.callbacks.push(callbacks);
        drop(state);
        self.has_callbacks.store(true, Relaxed);
        self.reschedule();
    }

    pub fn call_back(&self, state: u32, choose: fn(&Callbacks) -> &Option<Callable>, arguments: &[Variant]) {
        if !self.has_callbacks.load(Relaxed) {
            return;
        }
        let callback = self.state().callbacks.iter().find(|it| it.state == state).and_then(|it| choose(it).clone());
        if let Some(callback) = callback.filter(Callable::is_valid) {
            callback.call(arguments);
        }
    }

    /// Runs the update callbacks of the active states, the outer ones first.
    pub fn update_states(&self, delta: f64) {
        let instance = self.instance();
        if !self.has_callbacks.load(Relaxed) || instance.is_finished().unwrap_or(true) {
            return;
        }
        let delta = [(delta * self.state().time_scale).to_variant()];
        let Some(model) = self.pool().map(|pool| pool.model()) else { return };
        scratch::with(&UPDATING, |states| {
            states.extend(self.state().callbacks.iter().filter(|it| it.update.is_some()).map(|it| it.state));
            states.sort_unstable_by_key(|state| model.states.get(state).map(|state| state.position));
            let is_active = |state: &u32| instance.is_active(*state).unwrap_or(false);
            states.retain(is_active);
            // An earlier callback may have forced a transition.
            for state in states.iter().filter(|state| is_active(state)) {
                self.call_back(*state, |callbacks| &callbacks.update, &delta);
            }
        });
    }
}
