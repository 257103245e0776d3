extends "contestant.gd"
## One crowd, with all inputs and outputs handed over in each frame.

var _crowd := TickchartCrowd.new()


func _ready() -> void:
	_crowd.chart = CHART
	_crowd.create(World.GUARDS)
	_crowd.tick(0)


func tick(world: World, delta: float) -> void:
	_crowd.write_inputs(&"seesPlayer", world.sees_player)
	_crowd.write_inputs(&"noise", world.noise)
	_crowd.write_inputs(&"range", world.distance)
	_crowd.write_inputs(&"health", world.health)
	_crowd.tick(delta)
	poses = _crowd.read_outputs(&"pose")
	shots += _crowd.find_slots(&"shot").size()
