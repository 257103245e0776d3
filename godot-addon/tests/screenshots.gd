extends SceneTree
## Plays the demo's scenes, and saves the manual's pictures in the folder that follows `--`.
## A second folder gets the frames of the recording.

const RECORDED_FPS := 12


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

	await _open("skirmish")
	await _save("skirmish", 10.5)
	current_scene.begin(current_scene.CROWD_A_SIDE)
	await _save("crowd", 13)

	await _open("tanks")
	current_scene.is_on_autopilot = true
	current_scene.get_node("Arena").match_seed = 0
	current_scene.get_node("Field").send(&"restart")
	await _record(OS.get_cmdline_user_args()[1], 2.5, 15)
	quit()


func _open(scene: String) -> void:
	change_scene_to_file("res://demo/%s/%s.tscn" % [scene, scene])
	await process_frame
	await process_frame


func _save(picture: String, seconds: float) -> void:
	var image := await _shoot(roundi(seconds * 60))
	image.save_png(OS.get_cmdline_user_args()[0].path_join("godot-%s.png" % picture))


func _record(folder: String, start: float, seconds: float) -> void:
	await _shoot(roundi(start * 60))
	for frame in roundi(seconds * RECORDED_FPS):
		var image := await _shoot(roundi(60.0 / RECORDED_FPS))
		image.save_png(folder.path_join("%04d.png" % frame))


## Only the last of the frames is drawn, which is much quicker without a graphics card.
func _shoot(frames: int) -> Image:
	RenderingServer.render_loop_enabled = false
	for frame in maxi(frames, 1):
		await process_frame
	RenderingServer.render_loop_enabled = true
	await RenderingServer.frame_post_draw
	return root.get_texture().get_image()
