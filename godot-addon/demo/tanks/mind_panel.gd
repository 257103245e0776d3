extends Node2D
## Shows the active states in each layer of the enemy that is nearest to the player.

const Arena := preload("arena.gd")
const Tank := preload("tank.gd")

## The top states of npc.sctx, by the names of their layers.
const LAYERS := {
	"Sensors": "Sensors",
	"Analysers": "Analysers",
	"Memorisers": "Tracker",
	"Strategy": "Strategy",
	"Tactics": "Tactics",
	"Executors": "Executors",
	"Coordinators": "Coordinator",
	"Actuators": "Actuators",
}
const COLUMN := 119.0

@export var arena: Arena


func _process(_delta: float) -> void:
	queue_redraw()


func _draw() -> void:
	var watched := _nearest_enemy()
	if not watched:
		return
	draw_arc(to_local(watched.position), 23, 0, TAU, 32, Color(1, 1, 1, 0.25), 1, true)
	var font := ThemeDB.fallback_font
	var states := watched.chart.get_innermost_states()
	var pen := Vector2(12, 0)
	for layer: String in LAYERS:
		pen.y = 20
		draw_rect(Rect2(pen.x - 6, 5, COLUMN - 4, 90), Color("242b3a"))
		draw_string(font, pen, layer, HORIZONTAL_ALIGNMENT_LEFT, -1, 13, Color("8fc7ff"))
		for path in states:
			var steps := path.split(".")
			if steps[0] == LAYERS[layer]:
				pen.y += 17
				var text := "%s: %s" % [steps[-2], steps[-1]] if steps.size() > 2 else steps[-1]
				draw_string(font, pen, text, HORIZONTAL_ALIGNMENT_LEFT, -1, 10, Color("dde3ee"))
		pen.x += COLUMN


func _nearest_enemy() -> Tank:
	var nearest: Tank
	var least := INF
	for tank in arena.tanks:
		var distance := tank.position.distance_to(arena.tanks[0].position)
		if tank.team != arena.tanks[0].team and tank.is_alive() and distance < least:
			nearest = tank
			least = distance
	return nearest
