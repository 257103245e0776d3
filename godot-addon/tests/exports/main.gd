extends Node
## Prints what the exported chart computes.


func _ready() -> void:
	var node := TickchartNode.new()
	node.chart = load("res://charts/main.sctx")
	add_child(node)
	node.tick(0)
	print("level ", node.level)
	get_tree().quit()
