@tool
extends EditorImportPlugin
## Imports a chart file, together with the files that it imports, as a TickchartChart.

const EXTENSIONS: PackedStringArray = ["sctx", "scxml", "scmx", "fsm", "behavior", "tick"]


func _get_importer_name() -> String:
	return "tickchart.chart"


func _get_visible_name() -> String:
	return "Tickchart chart"


func _get_recognized_extensions() -> PackedStringArray:
	return EXTENSIONS


func _get_save_extension() -> String:
	return "res"


func _get_resource_type() -> String:
	return "TickchartChart"


func _get_format_version() -> int:
	return 2


func _get_priority() -> float:
	return 1.0


func _get_import_order() -> int:
	return 0


func _can_import_threaded() -> bool:
	return false


func _get_preset_count() -> int:
	return 0


func _get_preset_name(_preset: int) -> String:
	return ""


func _get_import_options(_path: String, _preset: int) -> Array[Dictionary]:
	return [
		{"name": "defines", "default_value": {}},
		{"name": "single_precision", "default_value": false},
		{"name": "seed", "default_value": 0},
		_count("string_capacity", 256, 1 << 20),
		_count("stack_depth", 16, 1024),
		_count("steps_per_tick", 1, 32),
		{"name": "calls_engine_methods", "default_value": true},
	]


func _get_option_visibility(_path: String, _option: StringName, _options: Dictionary) -> bool:
	return true


func _import(
	source_file: String,
	save_path: String,
	options: Dictionary,
	_platform_variants: Array[String],
	_generated_files: Array[String]
) -> Error:
	# The project's own charts may import from anywhere.
	options = options.merged({"root": "/"})
	# A broken chart is saved too: scenes with a missing dependency would not open.
	var chart := TickchartChart.load_file(source_file, options)
	return ResourceSaver.save(chart, "%s.%s" % [save_path, _get_save_extension()])


func _count(option: String, default: int, most: int) -> Dictionary:
	return {
		"name": option,
		"default_value": default,
		"property_hint": PROPERTY_HINT_RANGE,
		"hint_string": "1,%d" % most,
	}
