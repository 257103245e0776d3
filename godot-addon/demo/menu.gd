extends Control
## A button for each scene called NAME/NAME.tscn in this folder.
##
## It has no Container: with Debian's release template, freeing one prints errors.

const FOLDER := "res://demo"
const BUTTON := Vector2(280, 48)


func _ready() -> void:
	for title in DirAccess.get_directories_at(FOLDER):
		_offer(title.capitalize(), "%s/%s/%s.tscn" % [FOLDER, title, title])
	get_child(0).grab_focus()


func _offer(title: String, scene: String) -> void:
	if ResourceLoader.exists(scene):
		var button := Button.new()
		button.text = title
		button.size = BUTTON
		button.position.y = get_child_count() * (BUTTON.y + 8)
		button.pressed.connect(get_tree().change_scene_to_file.bind(scene))
		add_child(button)
