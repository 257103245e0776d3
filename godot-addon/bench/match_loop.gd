extends "contestant.gd"
## The `match` of match_guard.gd in one loop over packed arrays, with no objects, calls or signals.

var _rounds: PackedInt32Array = []
var _searched: PackedFloat64Array = []
var _is_recoiling: PackedByteArray = []
var _recoiled: PackedFloat64Array = []


func _ready() -> void:
	_rounds.resize(World.GUARDS)
	_rounds.fill(3)
	_searched.resize(World.GUARDS)
	_is_recoiling.resize(World.GUARDS)
	_recoiled.resize(World.GUARDS)


func tick(world: World, delta: float) -> void:
	var sees_player := world.sees_player
	var noise := world.noise
	var distance := world.distance
	var health := world.health
	for guard in World.GUARDS:
		if health[guard] <= 0.0:
			poses[guard] = Pose.DOWN
			continue
		match poses[guard]:
			Pose.WALK:
				if sees_player[guard]:
					poses[guard] = Pose.AIM if distance[guard] < 8.0 else Pose.RUN
				elif noise[guard]:
					poses[guard] = Pose.LOOK
					_searched[guard] = 0.0
			Pose.LOOK:
				_searched[guard] = 0.0 if noise[guard] else _searched[guard] + delta
				if sees_player[guard]:
					poses[guard] = Pose.AIM if distance[guard] < 8.0 else Pose.RUN
				elif _searched[guard] >= 4.0:
					poses[guard] = Pose.WALK
			Pose.RUN, Pose.AIM:
				if not sees_player[guard]:
					poses[guard] = Pose.LOOK
					_searched[guard] = 0.0
				elif distance[guard] < 8.0:
					poses[guard] = Pose.AIM
				elif distance[guard] > 12.0:
					poses[guard] = Pose.RUN
			Pose.DOWN:
				poses[guard] = Pose.WALK
				_rounds[guard] = 3
				_is_recoiling[guard] = 0
		if _is_recoiling[guard]:
			_recoiled[guard] += delta
			if _recoiled[guard] >= 0.5 and _rounds[guard] > 0:
				_is_recoiling[guard] = 0
			elif _recoiled[guard] >= 2.0:
				_rounds[guard] = 3
				_is_recoiling[guard] = 0
		elif poses[guard] == Pose.AIM:
			_rounds[guard] -= 1
			_is_recoiling[guard] = 1
			_recoiled[guard] = 0.0
			shots += 1
