extends CanvasLayer


func _ready() -> void:
	Game.changed.connect(_show_coins)
	_show_coins()


func _show_coins() -> void:
	$Coins.text = "Coins: %d" % Game.coins
