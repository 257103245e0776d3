extends RefCounted
## The walls and stations of the field: collisions, lines of sight, and route search.

const CELL := 40.0
## `R` repairs, `F` refuels, `P` is the player's start, `A` an ally's, and `E` an enemy's.
const PLAN: PackedStringArray = [
	"########################",
	"#R.....#..........#...E#",
	"#..A...#..........#....#",
	"#..##......####......F.#",
	"#..#..............#....#",
	"#.......##....##..#..E.#",
	"#....#..............#..#",
	"#.F..#.....####....##..#",
	"#....#..........#......#",
	"#P..............#..E..R#",
	"########################",
]

var size := Vector2i(PLAN[0].length(), PLAN.size())

var _grid := AStarGrid2D.new()
var _places := {}


func _init() -> void:
	_grid.region = Rect2i(Vector2i.ZERO, size)
	_grid.cell_size = Vector2.ONE * CELL
	_grid.offset = _grid.cell_size / 2
	_grid.diagonal_mode = AStarGrid2D.DIAGONAL_MODE_ONLY_IF_NO_OBSTACLES
	_grid.update()
	for y in size.y:
		for x in size.x:
			_grid.set_point_solid(Vector2i(x, y), PLAN[y][x] == "#")
			_places.get_or_add(PLAN[y][x], []).append(_grid.get_point_position(Vector2i(x, y)))


## The middles of the cells with this letter.
func places(letter: String) -> Array:
	return _places[letter]


func nearest(letter: String, to: Vector2) -> Vector2:
	var best := Vector2.INF
	for place: Vector2 in _places[letter]:
		if place.distance_squared_to(to) < best.distance_squared_to(to):
			best = place
	return best


func is_wall(at: Vector2) -> bool:
	return _grid.is_point_solid(_cell(at))


## Whether a body that reaches `radius` to each side fits along the line.
func is_clear(from: Vector2, to: Vector2, radius := 0.0) -> bool:
	var steps := ceili(from.distance_to(to) / 10)
	var side := from.direction_to(to).orthogonal() * radius
	for step in range(1, steps):
		var at := from.lerp(to, float(step) / steps)
		if is_wall(at + side) or (radius > 0 and is_wall(at - side)):
			return false
	return true


## The last point on the shortest route that a body can drive to in a straight line.
func next_corner(from: Vector2, goal: Vector2, radius: float) -> Vector2:
	if is_clear(from, goal, radius):
		return goal
	var route := _grid.get_point_path(_cell(from), _cell(goal))
	if route.size() < 2:
		return goal
	var last := 1
	while last + 1 < route.size() and is_clear(from, route[last + 1], radius):
		last += 1
	return route[last]


## Moves a circle out of the walls that it overlaps.
func push_out(at: Vector2, radius: float) -> Vector2:
	for corner: Vector2 in [Vector2(-1, -1), Vector2(1, -1), Vector2(-1, 1), Vector2(1, 1)]:
		if is_wall(at + corner * radius):
			var low := Vector2(_cell(at + corner * radius)) * CELL
			var touch := at.clamp(low, low + Vector2.ONE * CELL)
			if at.distance_to(touch) < radius:
				at = touch + touch.direction_to(at) * radius
	return at


func _cell(at: Vector2) -> Vector2i:
	return Vector2i(at / CELL).clamp(Vector2i.ZERO, size - Vector2i.ONE)
