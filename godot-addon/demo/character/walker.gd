extends Node2D
## Gives the chart the keys, and moves where it says. The scene binds `clip` to the sprite.

const SPEED := 160.0
const FIELD := Rect2(40, 130, 880, 360)

@onready var _chart: TickchartNode = $Chart


func _physics_process(delta: float) -> void:
	_chart.north = Input.is_action_pressed(&"ui_up")
	_chart.south = Input.is_action_pressed(&"ui_down")
	_chart.west = Input.is_action_pressed(&"ui_left")
	_chart.east = Input.is_action_pressed(&"ui_right")
	position = (position + _chart.heading * SPEED * delta).clamp(FIELD.position, FIELD.end)
