extends RefCounted
## What the guards sense. In each frame that changes for one in a hundred, in the same way in every run.

const GUARDS := 10000

var sees_player: PackedByteArray = []
var noise: PackedByteArray = []
var distance: PackedFloat32Array = []
var health: PackedFloat32Array = []

var _random := RandomNumberGenerator.new()


func _init() -> void:
	_random.seed = 1
	sees_player.resize(GUARDS)
	noise.resize(GUARDS)
	distance.resize(GUARDS)
	health.resize(GUARDS)
	for guard in GUARDS:
		_change(guard)


func advance() -> void:
	noise.fill(0)
	for change in roundi(GUARDS * 0.01):
		_change(_random.randi_range(0, GUARDS - 1))


func _change(guard: int) -> void:
	sees_player[guard] = int(_random.randf() < 0.4)
	noise[guard] = int(_random.randf() < 0.2)
	distance[guard] = _random.randf_range(0, 20)
	health[guard] = 0 if _random.randf() < 0.05 else 100
