class_name Actor
extends Node3D

signal hurt(amount: int)

enum Mood { CALM, ANGRY = 5 }

@export_range(0, 100) var health := 10
@export var mood := Mood.CALM
@export var target: Node3D
@export var route: Array[NodePath] = []
@export var waypoints: Array[Vector3] = []
@export var prices: Dictionary[String, Vector2i] = {}
@export var materials: Array[Material] = []
@export var whole := 0
@export var real := 0.0
@export var text := ""
@export var area := Rect2()
@export var tint := Color.WHITE
@export var box := AABB()

var unsaved := 0


func on_event() -> void:
	hurt.emit(1)
