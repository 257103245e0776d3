extends Node2D
## Draws the building, sends the buttons' calls, and slides the car and its doors.

const FLOORS := 4
const STOREY := 105.0
const GROUND := 520.0
const SHAFT := Rect2(420, GROUND - FLOORS * STOREY, 120, FLOORS * STOREY)
const DOOR_SECONDS := 0.5

## In floors.
var height := 0.0
## From 0, closed, to 1, open.
var openness := 0.0

var _buttons: Array[Button] = []

@onready var _chart: TickchartNode = $Chart


func _ready() -> void:
	for storey in FLOORS:
		_add_button(storey)
	_chart.set_state_callbacks(&"Moving", null, _while_moving)
	_chart.set_state_callbacks(&"Stopped", _on_arrival)


func _process(delta: float) -> void:
	openness = move_toward(openness, 1.0 if _chart.doorsOpen else 0.0, delta / DOOR_SECONDS)
	queue_redraw()


func _draw() -> void:
	draw_rect(Rect2(240, SHAFT.position.y, 480, SHAFT.size.y), Color("3a4660"))
	for storey in FLOORS + 1:
		draw_rect(Rect2(230, GROUND - storey * STOREY - 4, 500, 8), Color("8793ad"))
	for storey in FLOORS:
		draw_rect(Rect2(280, GROUND - storey * STOREY - 80, 90, 46), Color("7fb2d9"))
	draw_rect(SHAFT, Color("141821"))

	var car := Rect2(428, GROUND - (height + 1) * STOREY + 8, 104, STOREY - 10)
	var middle := car.get_center()
	draw_line(Vector2(middle.x, SHAFT.position.y), middle, Color("8793ad"), 3)
	draw_rect(car, Color("ffe9a8"))
	var door := Vector2(lerpf(car.size.x / 2 - 1, 8, openness), car.size.y)
	draw_rect(Rect2(car.position, door), Color("aeb9cc"))
	draw_rect(Rect2(car.end - door, door), Color("aeb9cc"))
	draw_rect(car, Color("e0a040"), false, 4)


func _add_button(storey: int) -> void:
	var key := InputEventKey.new()
	key.keycode = (KEY_0 + storey) as Key
	var button := Button.new()
	button.name = "Call%d" % storey
	button.text = "Call %d" % storey
	button.position = Vector2(580, GROUND - storey * STOREY - 74)
	button.size = Vector2(100, 40)
	button.shortcut = Shortcut.new()
	button.shortcut.events = [key]
	button.pressed.connect(_on_call.bind(storey))
	add_child(button)
	_buttons.append(button)


func _on_call(storey: int) -> void:
	_buttons[storey].modulate = Color.GOLD
	_chart.send(&"call", storey)


## The chart takes one second for a floor.
func _while_moving(_delta: float) -> void:
	height = _chart.floor + _chart.direction * minf(_chart.get_time_in_state(&"Moving"), 1)


func _on_arrival() -> void:
	height = _chart.floor
	_buttons[_chart.floor].modulate = Color.WHITE
