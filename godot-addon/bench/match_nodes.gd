extends "contestant.gd"
## A node with a `match` for each guard, as a game has it. One loop calls them, which is faster than `_physics_process`.

const Guard := preload("match_guard.gd")

var _guards: Array[Guard] = []


func _ready() -> void:
	for index in World.GUARDS:
		var guard := Guard.new()
		guard.shot.connect(on_shot)
		guard.pose_changed.connect(_on_pose_changed.bind(index))
		add_child(guard)
		_guards.append(guard)


func tick(world: World, delta: float) -> void:
	var sees_player := world.sees_player
	var noise := world.noise
	var distance := world.distance
	var health := world.health
	for index in World.GUARDS:
		var guard := _guards[index]
		guard.sees_player = sees_player[index] != 0
		guard.distance = distance[index]
		guard.health = health[index]
		if noise[index] != 0:
			guard.noise = true
		guard.tick(delta)


func _on_pose_changed(pose: int, index: int) -> void:
	poses[index] = pose
