extends RefCounted
## The game's two connections to Hybrid. One carries requests, and blocks the main thread until there is one.
## A thread watches the other, so that the game ends with Hybrid even from inside an endless loop.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const PULSE_MSEC := 50

## The frame that is running, or that ran last.
var frame := 0

var _requests: StreamPeerTCP
var _lifeline: StreamPeerTCP
var _lock := Mutex.new()
var _watcher := Thread.new()
var _watching := true


func _init(port: int, secret: String) -> void:
	_requests = _dial(port, secret)
	_lifeline = _dial(port, secret)
	_watcher.start(_watch)


## Sends the answer to the last request, and waits for the next one.
func exchange(answer: String) -> String:
	_send(_requests, answer)
	var request := _requests.get_utf8_string()
	if request.is_empty():
		_die()
	return request


## Ends the game at once, from any thread.
func end(cause: String, detail: String) -> void:
	_tell(cause, detail)
	_die()


## The game is quitting, and goes on with that so that Hybrid learns its status.
func say_goodbye() -> void:
	_watching = false
	_watcher.wait_to_finish()
	frame = Engine.get_physics_frames()
	_tell("quit", "")


func _watch() -> void:
	var told := 0
	while _watching:
		_lock.lock()
		if _lifeline.poll() != OK or _lifeline.get_status() != StreamPeerTCP.STATUS_CONNECTED:
			_die()
		_lock.unlock()
		if told != frame:
			told = frame
			_tell("", "")
		OS.delay_msec(PULSE_MSEC)


func _tell(cause: String, detail: String) -> void:
	_lock.lock()
	_send(_lifeline, JSON.stringify([frame, cause, detail]))
	_lock.unlock()


## In one packet, since a length that went ahead would wake Hybrid twice.
static func _send(peer: StreamPeerTCP, text: String) -> void:
	var bytes := text.to_utf8_buffer()
	peer.put_data(PackedInt32Array([bytes.size()]).to_byte_array() + bytes)


static func _dial(port: int, secret: String) -> StreamPeerTCP:
	var peer := StreamPeerTCP.new()
	peer.connect_to_host("127.0.0.1", port)
	while peer.poll() == OK and peer.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		OS.delay_usec(100)
	if peer.get_status() != StreamPeerTCP.STATUS_CONNECTED:
		_die()
	peer.set_no_delay(true)
	peer.put_data(secret.to_ascii_buffer())
	return peer


## `quit` would wait for the end of a frame that may never come, and would run more of the game's code.
static func _die() -> void:
	OS.kill(OS.get_process_id())
