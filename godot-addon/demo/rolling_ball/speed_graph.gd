extends Control
## The ball's speed over the last seconds, against the target.

const SAMPLES := 600
const TOP_SPEED := 10.0

@export var chart: TickchartNode

var _speeds: PackedFloat32Array = []


func _physics_process(_delta: float) -> void:
	_speeds.append(chart.speed)
	if _speeds.size() > SAMPLES:
		_speeds.remove_at(0)
	queue_redraw()


func _draw() -> void:
	draw_rect(Rect2(Vector2.ZERO, size), Color(0, 0, 0, 0.35))
	var target := _height_of(chart.targetSpeed)
	draw_dashed_line(Vector2(0, target), Vector2(size.x, target), Color("8fc7ff"), 1, 6)
	var points: PackedVector2Array = []
	for index in _speeds.size():
		points.append(Vector2(index * size.x / SAMPLES, _height_of(_speeds[index])))
	if points.size() > 1:
		draw_polyline(points, Color("e0a040"), 2)
	var figures := [chart.speed, chart.targetSpeed, chart.push]
	draw_string(get_theme_default_font(), Vector2(8, 20), "%.1f of %.1f m/s, push %.1f" % figures)


func _height_of(speed: float) -> float:
	return size.y * clampf(1 - speed / TOP_SPEED, 0, 1)
