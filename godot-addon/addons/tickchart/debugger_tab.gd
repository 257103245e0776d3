@tool
extends HBoxContainer
## Shows the states, variables and last transitions of one instance in a running game.

const POLL_SECONDS := 0.2

var _session: EditorDebuggerSession
var _is_game_listening := false
var _chosen := ""
var _labels: Dictionary = {}
var _filter := LineEdit.new()
var _instances := ItemList.new()
var _states: Tree
var _variables: Tree
var _transitions: Tree


func _init(session: EditorDebuggerSession = null) -> void:
	name = "Tickchart"
	_session = session
	if session:
		session.stopped.connect(func() -> void: _is_game_listening = false)

	var chooser := VBoxContainer.new()
	chooser.size_flags_horizontal = SIZE_EXPAND_FILL
	add_child(chooser)
	_filter.placeholder_text = "Filter instances"
	_filter.clear_button_enabled = true
	chooser.add_child(_filter)
	_instances.name = "Instances"
	_instances.size_flags_vertical = SIZE_EXPAND_FILL
	_instances.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	_instances.item_selected.connect(_choose)
	chooser.add_child(_instances)

	_states = _add_table("States", ["State", "Seconds"], [2, 1])
	_variables = _add_table("Variables", ["Variable", "Value"], [1, 1])
	_transitions = _add_table("Transitions", ["Frame", "Transition", "Trigger"], [1, 4, 3])
	_transitions.size_flags_stretch_ratio = 1.7

	var timer := Timer.new()
	timer.wait_time = POLL_SECONDS
	timer.autostart = true
	timer.timeout.connect(_poll)
	add_child(timer)


func begin() -> void:
	_is_game_listening = true
	_chosen = ""
	show_report({}, {})


func send(message: String, data: Array) -> void:
	if _is_game_listening and _session.is_active():
		_session.send_message("tickchart:" + message, data)


func show_report(labels: Dictionary, details: Dictionary) -> void:
	if labels != _labels:
		_labels = labels
		_instances.clear()
		for key: String in labels:
			var index := _instances.add_item(labels[key])
			if key == _chosen:
				_instances.select(index)
	if _chosen.is_empty() and not labels.is_empty():
		_instances.select(0)
		_choose(0)
	_fill(_states, details.get("states", []))
	_fill(_variables, details.get("variables", []))
	_fill(_transitions, details.get("transitions", []))


func _choose(index: int) -> void:
	_chosen = _labels.keys()[index]
	_poll()


func _poll() -> void:
	if is_visible_in_tree():
		send("poll", [_chosen, _filter.text])


func _add_table(title: String, columns: PackedStringArray, widths: PackedInt32Array) -> Tree:
	var table := Tree.new()
	table.name = title
	table.size_flags_horizontal = SIZE_EXPAND_FILL
	table.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	table.columns = columns.size()
	table.column_titles_visible = true
	table.hide_root = true
	table.hide_folding = true
	for column in columns.size():
		table.set_column_title(column, columns[column])
		table.set_column_expand_ratio(column, widths[column])
	table.create_item()
	add_child(table)
	return table


## Rows are reused, so that a table keeps its place when scrolled.
func _fill(table: Tree, rows: Array) -> void:
	var root := table.get_root()
	while root.get_child_count() > rows.size():
		root.get_child(-1).free()
	for row in rows.size():
		var item := root.get_child(row) if row < root.get_child_count() else root.create_child()
		for column in table.columns:
			item.set_text(column, rows[row][column])
