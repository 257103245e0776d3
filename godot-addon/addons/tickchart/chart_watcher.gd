@tool
extends Timer
## Reimports the charts whose files have changed.
##
## Godot knows nothing of a chart's imports, and only looks at files when its window gets the focus.

signal chart_changed(path: String)

const ImportPlugin := preload("import_plugin.gd")

var _files := EditorInterface.get_resource_filesystem()
var _is_importing := false


func _ready() -> void:
	_files.resources_reimporting.connect(_on_reimporting)
	_files.resources_reimported.connect(_on_reimported)
	_files.sources_changed.connect(_on_sources_changed)
	timeout.connect(_on_timeout)
	start(0.5)


static func is_imported(path: String) -> bool:
	return path.get_extension().to_lower() in ImportPlugin.EXTENSIONS and FileAccess.file_exists(path)


func reimport_stale() -> void:
	if _is_importing or _files.is_scanning():
		return
	var stale: PackedStringArray = []
	_find_stale(_files.get_filesystem(), stale)
	if not stale.is_empty():
		_files.reimport_files(stale)


func _find_stale(folder: EditorFileSystemDirectory, stale: PackedStringArray) -> void:
	for index in folder.get_file_count():
		var path := folder.get_file_path(index)
		if folder.get_file_type(index) == &"TickchartChart" and is_imported(path):
			var chart := load(path) as TickchartChart
			if chart and chart.is_stale():
				stale.append(path)
	for index in folder.get_subdir_count():
		_find_stale(folder.get_subdir(index), stale)


func _on_reimporting(_paths: PackedStringArray) -> void:
	_is_importing = true


func _on_reimported(paths: PackedStringArray) -> void:
	_is_importing = false
	for path in paths:
		if is_imported(path):
			chart_changed.emit(path)


func _on_sources_changed(_exist: bool) -> void:
	reimport_stale()


func _on_timeout() -> void:
	if EditorInterface.is_playing_scene():
		reimport_stale()
