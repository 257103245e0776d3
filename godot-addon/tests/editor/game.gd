extends Node
## What the editor's tests play: the sentry's scene, and a crowd with the same chart.

var _crowd := TickchartCrowd.new()


func _ready() -> void:
	add_child(load("res://tests/charts/sentry.tscn").instantiate())
	_crowd.chart = load("res://tests/charts/sentry.sctx")
	_crowd.create(2)
	_crowd.write_inputs(&"health", PackedInt32Array([60, 61]))


func _physics_process(delta: float) -> void:
	_crowd.tick(delta)
