//! The GDExtension behind the Godot addon.
