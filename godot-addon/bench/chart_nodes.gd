extends "contestant.gd"
## A TickchartNode for each guard, with typed setters and outputs by signal.

var _guards: Array[TickchartNode] = []


func _ready() -> void:
	for index in World.GUARDS:
		var guard := TickchartNode.new()
		guard.chart = CHART
		guard.tick_mode = TickchartNode.TICK_MANUAL
		guard.connect(&"shot", on_shot)
		guard.output_changed.connect(_on_output_changed.bind(index))
		add_child(guard)
		_guards.append(guard)
	CHART.tick_all(0)


func tick(world: World, delta: float) -> void:
	var sees_player := world.sees_player
	var noise := world.noise
	var distance := world.distance
	var health := world.health
	var sees_player_id := CHART.find_var(&"seesPlayer")
	var noise_id := CHART.find_var(&"noise")
	var range_id := CHART.find_var(&"range")
	var health_id := CHART.find_var(&"health")
	for index in World.GUARDS:
		var guard := _guards[index]
		guard.set_input_bool(sees_player_id, sees_player[index] != 0)
		guard.set_input_float(range_id, distance[index])
		guard.set_input_float(health_id, health[index])
		if noise[index] != 0:
			guard.set_input_bool(noise_id, true)
	CHART.tick_all(delta)


func _on_output_changed(output: StringName, value: Variant, index: int) -> void:
	if output == &"pose":
		poses[index] = value
