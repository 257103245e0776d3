@tool
extends EditorExportPlugin
## Sees that an export holds the charts as their files are now, and fails it if one does not compile.

const ChartWatcher := preload("chart_watcher.gd")

## Whether the last export had a chart that cannot run.
var has_failed := false

var _watcher: ChartWatcher
## The reason for each such chart, by its path.
var _broken := {}
## The files that the charts which compile have read.
var _parts := {}


func _init(watcher: ChartWatcher) -> void:
	_watcher = watcher


func _get_name() -> String:
	return "Tickchart"


func _export_begin(_features: PackedStringArray, _is_debug: bool, _path: String, _flags: int) -> void:
	has_failed = false
	_broken.clear()
	_parts.clear()
	_watcher.reimport_stale()


func _export_file(path: String, type: String, _features: PackedStringArray) -> void:
	if type != "TickchartChart":
		return
	var chart := ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE) as TickchartChart
	if not chart or (ChartWatcher.is_imported(path) and chart.is_stale()):
		_broken[path] = "It could not be imported again."
	elif chart.is_valid():
		_parts.merge(chart.get("data").files)
	else:
		var error: Dictionary = chart.get_diagnostics().filter(_is_error).front()
		_broken[path] = "{file}:{line}:{column}: {message}".format(error)


func _export_end() -> void:
	# A file that only compiles inside another chart is not at fault.
	for path: String in _broken:
		if path not in _parts:
			has_failed = true
			push_error("The export has a chart that cannot run, %s. %s" % [path, _broken[path]])


func _is_error(diagnostic: Dictionary) -> bool:
	return diagnostic.is_error
