extends RigidBody2D
## The scene binds `speed` and `push` to the chart, so this script never mentions it.

const PIXELS_PER_METRE := 60.0
const RADIUS := 40.0

## In metres per second, to the right.
var speed: float:
	get:
		return linear_velocity.x / PIXELS_PER_METRE
## In metres per second squared.
var push := 0.0
var is_driven := true


func _physics_process(_delta: float) -> void:
	if is_driven:
		apply_central_force(Vector2(push * PIXELS_PER_METRE * mass, 0))


func _draw() -> void:
	draw_circle(Vector2.ZERO, RADIUS, Color("e0a040"))
	draw_line(Vector2(-RADIUS, 0), Vector2(RADIUS, 0), Color("7a4e12"), 6)
	draw_line(Vector2(0, -RADIUS), Vector2(0, RADIUS), Color("7a4e12"), 6)
