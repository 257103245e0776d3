extends SceneTree
## Plays the demo's scenes, and saves the manual's pictures in the folder that follows `--`.


func _initialize() -> void:
	await _open("character")
	Input.action_press(&"ui_right")
	await _save("character", 0.8)
	Input.action_release(&"ui_right")

	await _open("elevator")
	current_scene.get_node("Call2").pressed.emit()
	current_scene.get_node("Call0").pressed.emit()
	await _save("elevator", 2.4)

	await _open("rolling_ball")
	await _save("rolling-ball", 13.7)
	quit()


func _open(scene: String) -> void:
	change_scene_to_file("res://demo/%s/%s.tscn" % [scene, scene])
	await process_frame
	await process_frame


func _save(picture: String, seconds: float) -> void:
	RenderingServer.render_loop_enabled = false
	await create_timer(seconds).timeout
	RenderingServer.render_loop_enabled = true
	await RenderingServer.frame_post_draw
	var folder := OS.get_cmdline_user_args()[0]
	root.get_texture().get_image().save_png(folder.path_join("godot-%s.png" % picture))
