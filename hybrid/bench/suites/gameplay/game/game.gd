extends Node

signal changed

var coins := 0:
	set(value):
		coins = value
		changed.emit()
var won := false
