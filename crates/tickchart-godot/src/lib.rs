//! The GDExtension behind the Godot addon. It reaches the core only through the C ABI, in [`abi`].
//!
//! Doc comments on the exported classes become their reference in the editor's help.

mod abi;
mod actor;
mod actor_table;
mod asset;
mod batch;
mod bindings;
mod calls;
mod chart;
mod columns;
mod convert;
mod crowd;
mod debugger;
mod delivery;
mod engine;
mod history;
mod model;
mod node;
mod pool;
mod properties;
mod report;
mod saves;
mod scratch;
mod signals;
mod sources;
mod studio;
mod suggest;
mod tuning;

#[expect(unsafe_code, reason = "this is the boundary with Godot")]
mod entry {
    use godot::prelude::*;

    struct Tickchart;

    // SAFETY: the library makes no calls into Godot before or after the extension's lifetime.
    #[gdextension(entry_symbol = tickchart_godot_init)]
    unsafe impl ExtensionLibrary for Tickchart {
        fn on_stage_deinit(stage: InitStage) {
            if stage == InitStage::Scene {
                crate::studio::stop();
            }
        }
    }
}
