@tool
extends EditorDebuggerPlugin
## Gives each debugging session a Tickchart tab, and sends edited charts to running games.

const DebuggerTab := preload("debugger_tab.gd")

var _tabs: Dictionary = {}


func reload(path: String) -> void:
	var chart := ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	if chart is TickchartChart:
		for tab: DebuggerTab in _tabs.values():
			tab.send("reload", [path, chart.get(&"data")])


func _setup_session(session_id: int) -> void:
	var tab := DebuggerTab.new(get_session(session_id))
	get_session(session_id).add_session_tab(tab)
	_tabs[session_id] = tab


func _has_capture(prefix: String) -> bool:
	return prefix == "tickchart"


func _capture(message: String, data: Array, session_id: int) -> bool:
	var tab: DebuggerTab = _tabs[session_id]
	match message:
		"tickchart:ready":
			tab.begin()
		"tickchart:report":
			tab.show_report(data[0], data[1])
		_:
			return false
	return true
