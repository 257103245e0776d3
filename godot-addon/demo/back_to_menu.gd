extends Node
## Lets Escape leave any scene.


func _ready() -> void:
	process_mode = PROCESS_MODE_ALWAYS


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"ui_cancel"):
		get_tree().paused = false
		get_tree().change_scene_to_file("res://demo/menu.tscn")
