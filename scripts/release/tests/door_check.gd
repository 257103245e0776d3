# Run in an empty project with the addon: it opens the door of examples/door.sctx.
extends SceneTree


func _initialize() -> void:
	var door := TickchartNode.new()
	door.chart = load("res://door.sctx")
	root.add_child(door)
	door.connect("opened", func() -> void: print("the door opened at ", door.get("openness")))
	await process_frame
	door.send("use")
	for frame in 60:
		await physics_frame
	quit()
