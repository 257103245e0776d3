extends "case.gd"
## Freeing, moving and pooling actors, at the worst moments.

const BEATER := "output int beats\noutput signal beat, echo\nimmediate during do beats++; beat; echo"


func test_an_actor_can_be_freed_in_its_own_signal() -> void:
	var chart := compile(BEATER)
	var actors: Array[Node] = []
	for index in 4:
		actors.append(Node.new())
		add_child(actors[index])
		add(chart, TickchartNode.TICK_PHYSICS, actors[index]).echo.connect(hear.bind(index))
	actors[0].get_child(0).beat.connect(func() -> void: actors[0].free())
	actors[1].get_child(0).beat.connect(actors[1].queue_free)
	actors[1].get_child(0).beat.connect(func() -> void: actors[2].free())
	await frames(3)
	equal(heard, [1, 3, 3, 3])
	equal(get_child_count(), 1)
	equal(int(Performance.get_monitor(Performance.OBJECT_ORPHAN_NODE_COUNT)), 0)


func test_a_new_node_in_a_freed_slot_hears_nothing_of_the_old() -> void:
	var chart := compile(BEATER)
	var nodes := [add(chart), add(chart)]
	nodes[0].beat.connect(
		func() -> void:
			nodes[1].free()
			add(chart).beat.connect(hear.bind("new"))
	)
	chart.tick_all(0)
	equal([heard, get_child(1).beats], [[], 0])


func test_reparenting_in_a_signal_keeps_the_state() -> void:
	var homes := [Node.new(), Node.new()]
	homes.map(add_child)
	var node := add(compile(BEATER), TickchartNode.TICK_PHYSICS)
	node.beat.connect(func() -> void: node.reparent(homes[node.beats % 2]))
	node.echo.connect(func() -> void: hear(node.beats))
	await frames(3)
	equal([heard, node.get_parent()], [[1, 2, 3], homes[1]])


func test_a_pooled_node_rests_and_can_be_reset() -> void:
	var node := add(compile(BEATER), TickchartNode.TICK_PHYSICS)
	node.beat.connect(remove_child.bind(node), CONNECT_ONE_SHOT)
	await frames(3)
	equal(node.beats, 1)
	add_child(node)
	await frames(2)
	equal(node.beats, 3)
	node.reset()
	await frames(1)
	equal(node.beats, 1)


func test_the_chart_can_be_swapped_in_a_signal() -> void:
	var node := add(compile("input int health\n" + BEATER))
	node.health = 4
	node.beat.connect(func() -> void: node.chart = compile("input int health\ninitial state Other"))
	node.echo.connect(hear.bind("echo"))
	node.tick(0)
	node.tick(0)
	equal([heard, node.health, node.is_active(&"Other")], [[], 4, true])


func test_a_scene_can_be_built_on_another_thread() -> void:
	var thread := Thread.new()
	thread.start(func() -> Node: return load("res://tests/charts/sentry.tscn").instantiate())
	var scene: Node = thread.wait_to_finish()
	add_child(scene)
	await frames(1)
	equal([scene.get_node("Chart").health, scene.get_node("Chart").limit], [20, 7])
