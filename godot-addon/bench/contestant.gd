extends Node
## One way to run the guards of examples/guard.sctx. Each must end with the same poses and shots.

enum Pose { WALK, LOOK, RUN, AIM, DOWN }

const World := preload("world.gd")
const CHART := preload("res://examples/guard.sctx")

var poses: PackedInt32Array = []
var shots := 0


func _init() -> void:
	poses.resize(World.GUARDS)


func on_shot() -> void:
	shots += 1
