extends VBoxContainer
## A button for each scene called NAME/NAME.tscn in this folder.

const FOLDER := "res://demo"


func _ready() -> void:
	for title in DirAccess.get_directories_at(FOLDER):
		_offer(title.capitalize(), "%s/%s/%s.tscn" % [FOLDER, title, title])
	get_child(0).grab_focus()


func _offer(title: String, scene: String) -> void:
	if ResourceLoader.exists(scene):
		var button := Button.new()
		button.text = title
		button.custom_minimum_size = Vector2(280, 48)
		button.pressed.connect(get_tree().change_scene_to_file.bind(scene))
		add_child(button)
