extends Node
## examples/guard.sctx as a `match`. Each state of its mind has a pose of its own, so the pose is the state.

signal shot
signal pose_changed(pose: Pose)

enum Pose { WALK, LOOK, RUN, AIM, DOWN }

var sees_player := false
var noise := false
var distance := 0.0
var health := 100.0

var _pose := Pose.WALK
var _rounds := 3
var _searched := 0.0
var _is_recoiling := false
var _recoiled := 0.0


func tick(delta: float) -> void:
	var pose := _pose
	if health <= 0.0:
		pose = Pose.DOWN
	else:
		match pose:
			Pose.WALK:
				if sees_player:
					pose = Pose.AIM if distance < 8.0 else Pose.RUN
				elif noise:
					pose = Pose.LOOK
					_searched = 0.0
			Pose.LOOK:
				_searched = 0.0 if noise else _searched + delta
				if sees_player:
					pose = Pose.AIM if distance < 8.0 else Pose.RUN
				elif _searched >= 4.0:
					pose = Pose.WALK
			Pose.RUN, Pose.AIM:
				if not sees_player:
					pose = Pose.LOOK
					_searched = 0.0
				elif distance < 8.0:
					pose = Pose.AIM
				elif distance > 12.0:
					pose = Pose.RUN
			Pose.DOWN:
				pose = Pose.WALK
				_rounds = 3
				_is_recoiling = false
		if _is_recoiling:
			_recoiled += delta
			if _recoiled >= 0.5 and _rounds > 0:
				_is_recoiling = false
			elif _recoiled >= 2.0:
				_rounds = 3
				_is_recoiling = false
		elif pose == Pose.AIM:
			_rounds -= 1
			_is_recoiling = true
			_recoiled = 0.0
			shot.emit()
	noise = false
	if pose != _pose:
		_pose = pose
		pose_changed.emit(pose)
