extends CharacterBody2D

const BULLET := preload("res://bullet.tscn")
const FULL_HEALTH := 5
const LOWEST := 900.0

@export var speed := 240.0
@export var jump_speed := 420.0
@export var gravity := 1200.0

var health := FULL_HEALTH
var facing := 1.0

@onready var start := global_position


func _physics_process(delta: float) -> void:
	var direction := Input.get_axis("left", "right")
	if direction:
		facing = signf(direction)
	velocity.x = direction * speed
	velocity.y += gravity * delta
	if Input.is_action_just_pressed("jump") and is_on_floor():
		velocity.y = -jump_speed
	move_and_slide()
	if Input.is_action_just_pressed("shoot"):
		shoot()
	if global_position.y > LOWEST:
		respawn()


func shoot() -> void:
	var bullet := BULLET.instantiate()
	bullet.direction = facing
	bullet.position = position + Vector2(16 * facing, 4)
	get_parent().add_child(bullet)


func hurt() -> void:
	health -= 1
	if health <= 0:
		respawn()


func respawn() -> void:
	global_position = start
	velocity = Vector2.ZERO
	health = FULL_HEALTH
