@tool
extends EditorPlugin
## Adds the importer, the check of exports, the debugger tab and the project settings.

const ChartWatcher := preload("chart_watcher.gd")
const DebuggerPlugin := preload("debugger_plugin.gd")
const ExportPlugin := preload("export_plugin.gd")
const ImportPlugin := preload("import_plugin.gd")

const SETTINGS := {
	"tickchart/batch/process_priority": 100,
	"tickchart/debugger/listen": false,
	"tickchart/debugger/port": 0,
}

var _importer: ImportPlugin
var _exporter: ExportPlugin
var _debugger: DebuggerPlugin
var _watcher: ChartWatcher


func _enter_tree() -> void:
	for setting: String in SETTINGS:
		if not ProjectSettings.has_setting(setting):
			ProjectSettings.set_setting(setting, SETTINGS[setting])
		ProjectSettings.set_initial_value(setting, SETTINGS[setting])
		ProjectSettings.set_as_basic(setting, true)
	_importer = ImportPlugin.new()
	add_import_plugin(_importer)
	_debugger = DebuggerPlugin.new()
	add_debugger_plugin(_debugger)
	_watcher = ChartWatcher.new()
	_watcher.chart_changed.connect(_debugger.reload)
	add_child(_watcher)
	_exporter = ExportPlugin.new(_watcher)
	add_export_plugin(_exporter)


func _exit_tree() -> void:
	# Godot ends an export from the command line with status 0, whatever a plugin has reported. It sets that
	# after removing the plugins, so only a later call counts.
	if _exporter.has_failed:
		get_tree().root.tree_exiting.connect(get_tree().quit.bind(1))
	remove_export_plugin(_exporter)
	_watcher.free()
	remove_debugger_plugin(_debugger)
	remove_import_plugin(_importer)
	_exporter = null
	_debugger = null
	_importer = null


func _build() -> bool:
	_watcher.reimport_stale()
	return true
