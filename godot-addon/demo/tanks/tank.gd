extends Node
## A tank's body. Its chart works the motors and the cannon; this is only physics.

signal fired

const Maze := preload("maze.gd")

const RADIUS := 14.0
const SPEED := 85.0
## In radians a second.
const HULL_RATE := 2.4
const CANNON_RATE := 3.2
const FUEL_PER_SECOND := 1.8
const SUPPLY_PER_SECOND := 30.0
const STATION_RADIUS := 28.0
## The share of its speed that a tank without fuel has left.
const CRAWL := 0.35

var chart := TickchartNode.new()
var maze: Maze
var team := 0
var position := Vector2.ZERO
var heading := 0.0
## From the hull's front.
var cannon_angle := 0.0
var health := 100.0
var fuel := 100.0
var odometer := 0.0
## The nearest enemy in a clear line, if there is one.
var contact: Node
## The nearest stations.
var repair_at := Vector2.ZERO
var fuel_at := Vector2.ZERO


func _ready() -> void:
	add_child(chart)
	chart.connect(&"fired", fired.emit)


func is_alive() -> bool:
	return health > 0


func bearing() -> Vector2:
	return Vector2.from_angle(heading + cannon_angle)


func move(delta: float) -> void:
	var throttle: float = chart.throttle
	var way := throttle * SPEED * (1.0 if fuel > 0 else CRAWL) * delta
	heading = wrapf(heading + chart.hullTurn * HULL_RATE * delta, -PI, PI)
	cannon_angle = wrapf(cannon_angle + chart.cannonTurn * CANNON_RATE * delta, -PI, PI)
	position = maze.push_out(position + Vector2.from_angle(heading) * way, RADIUS)
	odometer += way
	fuel = maxf(fuel - absf(throttle) * FUEL_PER_SECOND * delta, 0)
	repair_at = maze.nearest("R", position)
	fuel_at = maze.nearest("F", position)
	if position.distance_to(repair_at) < STATION_RADIUS:
		health = minf(health + SUPPLY_PER_SECOND * delta, 100)
	if position.distance_to(fuel_at) < STATION_RADIUS:
		fuel = minf(fuel + SUPPLY_PER_SECOND * delta, 100)


## Gives the chart its inputs.
func sense() -> void:
	pass


func take_hit(damage: float, _from: Vector2) -> void:
	health = maxf(health - damage, 0)
	if not is_alive():
		chart.stop()
