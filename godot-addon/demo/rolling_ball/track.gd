extends StaticBody2D
## Slopes and steps without end: three laps, which move on as the ball does.

const LAP := 3200.0
const PROFILE: Array[Vector2] = [
	Vector2(0, 440),
	Vector2(500, 440),
	Vector2(1000, 340),
	Vector2(1200, 340),
	Vector2(1200, 365),
	Vector2(1380, 365),
	Vector2(1380, 390),
	Vector2(1560, 390),
	Vector2(1900, 480),
	Vector2(2150, 480),
	Vector2(2150, 472),
	Vector2(2400, 472),
	Vector2(2400, 464),
	Vector2(2650, 464),
	Vector2(2950, 440),
]

@export var ball: Node2D

var _surface: PackedVector2Array = []


func _ready() -> void:
	for lap in range(-1, 2):
		for point in PROFILE:
			_surface.append(point + Vector2(lap * LAP, 0))
	var shape := CollisionPolygon2D.new()
	shape.polygon = _outline()
	add_child(shape)


func _physics_process(_delta: float) -> void:
	position.x = floorf(ball.position.x / LAP) * LAP


func _draw() -> void:
	draw_colored_polygon(_outline(), Color("3a4660"))
	draw_polyline(_surface, Color("8793ad"), 3)


func _outline() -> PackedVector2Array:
	return _surface + PackedVector2Array([Vector2(_surface[-1].x, 700), Vector2(-LAP, 700)])
