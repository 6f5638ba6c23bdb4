@tool
extends RefCounted
## One connection: its frames, and the proof that each side knows the secret. Nothing here blocks.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyJson := preload("json.gd")

const PROTOCOL := 2
const MOST_STRANGER_BYTES := 1024
const MOST_FRAME_BYTES := 64 << 20
const LONGEST_GREETING_MSEC := 5000
const LONGEST_SILENCE_MSEC := 30_000
const SHORT_FRAME_BYTES := 1 << 10
const CHUNK_BYTES := 1 << 20

var trusted := false
var gone := false

var _peer: StreamPeerTCP
var _challenge := new_token()
var _deadline := Time.get_ticks_msec() + LONGEST_GREETING_MSEC
var _incoming := PackedByteArray()
var _outgoing := PackedByteArray()
var _sent := 0
var _parser := JSON.new()


static func new_token() -> String:
	return Crypto.new().generate_random_bytes(32).hex_encode()


func _init(peer: StreamPeerTCP) -> void:
	_peer = peer
	_peer.set_no_delay(true)
	send({"type": "hello", "id": 0, "protocol": PROTOCOL, "challenge": _challenge})


## The header of the next whole frame, with its body's bytes under "body". It is empty if there is none.
func receive() -> Dictionary:
	if _outgoing:
		_flush()
	var frame := _cut_frame() if _incoming else {}
	while frame.is_empty() and not gone and _read():
		frame = _cut_frame()
	return frame


## Checks the client's proof, and answers with the editor's own.
func welcome(hello: Dictionary, secret: String, announcement: String) -> void:
	var proof := str(hello.get("proof")).to_utf8_buffer()
	var wanted := _sign(secret, "client " + _challenge).to_utf8_buffer()
	if not Crypto.new().constant_time_compare(wanted, proof):
		refuse("The secret is wrong.")
		return
	trusted = true
	_deadline = Time.get_ticks_msec() + LONGEST_SILENCE_MSEC
	var ours := _sign(secret, "editor " + str(hello.get("challenge")))
	send({"type": "welcome", "id": 0, "proof": ours}, announcement)


func send(header: Dictionary, body := "") -> void:
	if gone:
		return
	var bytes := (HyJson.stringify(header) + "\n" + body).to_utf8_buffer()
	var size := bytes.size()
	_outgoing.append_array([size >> 24, size >> 16, size >> 8, size])
	_outgoing.append_array(bytes)
	_flush()


func refuse(reason: String) -> void:
	send({"type": "refused", "id": 0}, reason)
	drop()


func drop() -> void:
	gone = true
	_incoming.clear()
	_outgoing.clear()
	_peer.disconnect_from_host()


func _read() -> bool:
	var outcome := _peer.get_partial_data(CHUNK_BYTES if _incoming else SHORT_FRAME_BYTES)
	var bytes: PackedByteArray = outcome[1]
	if bytes:
		_incoming.append_array(bytes)
		if trusted:
			_deadline = Time.get_ticks_msec() + LONGEST_SILENCE_MSEC
		return true
	if outcome[0] != OK or Time.get_ticks_msec() > _deadline:
		drop()
	return false


func _cut_frame() -> Dictionary:
	if _incoming.size() < 4:
		return {}
	var end := 4 + (_incoming[0] << 24 | _incoming[1] << 16 | _incoming[2] << 8 | _incoming[3])
	if end - 4 > (MOST_FRAME_BYTES if trusted else MOST_STRANGER_BYTES):
		refuse("The frame is too long.")
		return {}
	if _incoming.size() < end:
		return {}
	var newline := _incoming.find(10, 4)
	var line := _incoming.slice(4, newline).get_string_from_ascii() if 4 < newline and newline < end else ""
	var header: Dictionary = _parser.data if _parser.parse(line) == OK and _parser.data is Dictionary else {}
	if not (header.get("type") is String and header.get("id") is float):
		refuse("The frame is garbled.")
		return {}
	header["id"] = int(header["id"])
	header["body"] = _incoming.slice(newline + 1, end)
	_incoming = _incoming.slice(end)
	return header


func _flush() -> void:
	while _sent < _outgoing.size():
		var outcome := _peer.put_partial_data(_outgoing.slice(_sent, _sent + CHUNK_BYTES))
		if outcome[0] != OK:
			drop()
		if outcome[0] != OK or outcome[1] == 0:
			return
		_sent += outcome[1]
	_outgoing.clear()
	_sent = 0


static func _sign(secret: String, text: String) -> String:
	var key := secret.to_utf8_buffer()
	return Crypto.new().hmac_digest(HashingContext.HASH_SHA256, key, text.to_utf8_buffer()).hex_encode()
