extends Node2D
## Follows the ball, and switches its controller.


func _physics_process(_delta: float) -> void:
	$Camera.position.x = $Ball.position.x + 120


func _on_controller_toggled(is_on: bool) -> void:
	$Ball.is_driven = is_on
	$Ball/Chart.paused = not is_on
