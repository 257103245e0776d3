extends Label
## Shows a chart's innermost active states.

@export var chart: TickchartNode


func _ready() -> void:
	chart.state_entered.connect(_on_state_entered)


func _on_state_entered(_state: StringName) -> void:
	text = "State: " + ", ".join(chart.get_innermost_states())
