extends "tank.gd"
## The tank whose chart gets the keyboard.

const KEYS := {
	&"forward": KEY_W,
	&"back": KEY_S,
	&"left": KEY_A,
	&"right": KEY_D,
	&"cannonLeft": KEY_LEFT,
	&"cannonRight": KEY_RIGHT,
	&"trigger": KEY_SPACE,
}


func _init() -> void:
	chart.chart = preload("charts/player.sctx")


func sense() -> void:
	for input: StringName in KEYS:
		chart.set_value(input, Input.is_physical_key_pressed(KEYS[input]))
