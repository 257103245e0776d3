extends Logger
## Keeps the engine's errors and warnings, script errors among them.

var _messages: PackedStringArray = []


func take() -> PackedStringArray:
	var taken := _messages
	_messages = []
	return taken


func _log_error(
	_function: String,
	file: String,
	line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	_error_type: int,
	_script_backtraces: Array[ScriptBacktrace]
) -> void:
	_messages.append("%s%s (at %s:%d)" % [code, rationale, file, line])
