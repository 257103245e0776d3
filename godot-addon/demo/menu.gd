extends VBoxContainer
## A button for each scene called NAME/NAME.tscn in the folders below.

const FOLDERS: PackedStringArray = ["res://demo", "res://games"]


func _ready() -> void:
	for folder in FOLDERS:
		if DirAccess.dir_exists_absolute(folder):
			for title in DirAccess.get_directories_at(folder):
				_offer(title.capitalize(), "%s/%s/%s.tscn" % [folder, title, title])
	get_child(0).grab_focus()


func _offer(title: String, scene: String) -> void:
	if ResourceLoader.exists(scene):
		var button := Button.new()
		button.text = title
		button.custom_minimum_size = Vector2(280, 48)
		button.pressed.connect(get_tree().change_scene_to_file.bind(scene))
		add_child(button)
