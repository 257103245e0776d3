extends Node2D
## Draws the ground.


func _draw() -> void:
	draw_rect(Rect2(0, 80, 960, 460), Color("5d9c59"))
	draw_rect(Rect2(0, 300, 960, 70), Color("cdb380"))
	draw_rect(Rect2(620, 80, 70, 460), Color("cdb380"))
	var random := RandomNumberGenerator.new()
	random.seed = 1
	for tuft in 120:
		var at := Vector2(random.randf_range(10, 950), random.randf_range(100, 535))
		if absf(at.y - 340) > 45 and absf(at.x - 655) > 45:
			for lean: float in [-5.0, 0.0, 5.0]:
				draw_line(at, at + Vector2(lean, -9), Color("3f7d45"), 2)
			if tuft % 6 == 0:
				draw_circle(at + Vector2(0, -11), 4, Color("fff3c4"))
