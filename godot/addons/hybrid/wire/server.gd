@tool
extends RefCounted
## Listens on loopback, and queues requests for the main thread.
##
## The main thread reads the sockets itself when it wants work, so no call waits for a switch of threads.
## A second thread reads them too, so that pings are answered and requests withdrawn while the first is busy.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyClient := preload("client.gd")
const HyEndpoint := preload("endpoint.gd")
const HyJson := preload("json.gd")
const HyProblem := preload("../problem.gd")

## The requests that every editor serves. Each of its features is one more.
const REQUESTS: PackedStringArray = ["call", "commit", "rollback"]
## The main thread waits this long for a script's next call, so that 200 calls do not take 200 frames.
const LINGER_USEC := 100_000
## For the first part of that wait it does not sleep, since a sleep takes longer than most calls.
const SPIN_USEC := 500
const MOST_STRANGERS := 16
const WATCH_MSEC := 10

var listening := false
var connected := false
## The client whose script is under way. The requests of others wait.
var holder: HyClient
## When the main thread last looked for work, or -1 while it is doing some.
var idle_since := Time.get_ticks_msec()

var _listener := TCPServer.new()
var _secret := HyClient.new_token()
var _announcement: String
var _served: PackedStringArray
var _endpoint: HyEndpoint
var _clients: Array[HyClient] = []
var _requests: Array[Dictionary] = []
var _started := {}
var _lock := Mutex.new()
var _watcher := Thread.new()


func _init(announcement: Dictionary) -> void:
	_announcement = HyJson.stringify(announcement)
	_served = REQUESTS + PackedStringArray(announcement["features"])
	if _listener.listen(0, "127.0.0.1") == OK:
		_endpoint = HyEndpoint.new(HyClient.PROTOCOL, _listener.get_local_port(), _secret)
		listening = _endpoint.write()
	if listening:
		_watcher.start(_watch)
	else:
		_listener.stop()
		push_error("Hybrid cannot listen on 127.0.0.1, or cannot make %s private." % HyEndpoint.FOLDER)


## Starts the next request of the holder, or of anyone if there is none. Its client is under "client".
func take() -> Dictionary:
	var request := {}
	_lock.lock()
	if holder:
		_read(holder)
	else:
		_clients.map(_read)
	for index: int in _requests.size():
		if holder == null or _requests[index]["client"] == holder:
			request = _requests.pop_at(index)
			break
	idle_since = -1 if request else Time.get_ticks_msec()
	if request:
		_started = request
		HyProblem.unwanted = false
		HyProblem.begin("leave" in request, _send_progress)
	_lock.unlock()
	return request


## Like `take`, but it waits a little for the holder's next request.
func linger() -> Dictionary:
	var since := Time.get_ticks_usec()
	var request := take()
	while request.is_empty() and not holder.gone:
		var waited := Time.get_ticks_usec() - since
		if waited > LINGER_USEC:
			break
		if waited > SPIN_USEC:
			OS.delay_usec(mini(waited >> 3, 1000))
		request = take()
	return request


## Ends the request that has started, with its result and all that `HyProblem` has heard.
func answer(result: Variant) -> void:
	var header := {"id": _started["id"], "type": "result"}
	if HyProblem.question:
		header["type"] = "irreversible"
		header.merge(HyProblem.question)
	elif HyProblem.text:
		header["type"] = "error"
		header["partly_done"] = HyProblem.partly_done
	if HyProblem.notes:
		header["notes"] = HyProblem.notes
	if HyProblem.picture:
		header["picture"] = Marshalls.raw_to_base64(HyProblem.picture.save_png_to_buffer())
	var body := HyProblem.text if HyProblem.text else HyJson.stringify(result)
	_lock.lock()
	_started["client"].send(header, body)
	_started = {}
	HyProblem.unwanted = false
	idle_since = Time.get_ticks_msec()
	_lock.unlock()
	HyProblem.begin()


## Tells the clients that whatever is unanswered has not started, and never will.
func close(rolled_back: bool) -> void:
	if not listening:
		return
	listening = false
	_watcher.wait_to_finish()
	_endpoint.remove()
	_listener.stop()
	for client: HyClient in _clients:
		if client.trusted:
			client.send({"type": "closing", "id": 0, "rolled_back": rolled_back})
		client.drop()


func _send_progress(message: String) -> void:
	_lock.lock()
	_started["client"].send({"type": "progress", "id": _started["id"]}, message)
	_lock.unlock()


func _watch() -> void:
	var rounds := 0
	var restoring := true
	while listening:
		_lock.lock()
		_admit()
		_clients.map(_read)
		_clients = _clients.filter(func(client: HyClient) -> bool: return not client.gone)
		connected = _clients.any(func(client: HyClient) -> bool: return client.trusted)
		_lock.unlock()
		rounds += 1
		if restoring and rounds % 100 == 0:
			restoring = _endpoint.restore()
		OS.delay_msec(WATCH_MSEC)


## The oldest stranger goes, so that idle connections cannot lock the owner out.
func _admit() -> void:
	var strangers := _clients.filter(func(client: HyClient) -> bool: return not client.trusted)
	for _index: int in MOST_STRANGERS:
		var peer := _listener.take_connection()
		if peer == null:
			return
		_clients.append(HyClient.new(peer))
		strangers.append(_clients[-1])
		if strangers.size() > MOST_STRANGERS:
			strangers.pop_front().drop()


func _read(client: HyClient) -> void:
	var frame := client.receive()
	while frame:
		var type: String = frame["type"]
		if not client.trusted:
			client.welcome(frame, _secret, _announcement)
		elif type in _served:
			frame["client"] = client
			_requests.append(frame)
			return
		else:
			_signal(client, frame)
		frame = client.receive()
	if client.gone:
		_stop_call(client, _started.get("id", 0))
		_requests = _requests.filter(func(request: Dictionary) -> bool: return request["client"] != client)


func _signal(client: HyClient, frame: Dictionary) -> void:
	var idle_seconds := 0.0 if idle_since < 0 else (Time.get_ticks_msec() - idle_since) / 1000.0
	match frame:
		{"type": "ping", ..}:
			client.send({"type": "pong", "id": 0})
		{"type": "stop", ..}:
			_withdraw(client, frame["id"], idle_seconds)
			_stop_call(client, frame["id"])
		{"type": "check", "stall_seconds": var most, ..} when most is float and idle_seconds >= most:
			_withdraw(client, frame["id"], idle_seconds)
		{"type": "check", ..}:
			var taken := holder and holder != client and _place_of(client, frame["id"]) >= 0
			client.send({"type": "checked", "id": frame["id"], "taken": taken})
		_:
			client.refuse("The frame is of no known type.")


## A commit or a rollback is never cut short.
func _stop_call(client: HyClient, id: int) -> void:
	if _started and _started["client"] == client and _started["id"] == id and _started["type"] == "call":
		HyProblem.unwanted = true


## If the request has not started, says so. It then never does, unless it is a rollback.
func _withdraw(client: HyClient, id: int, idle_seconds: float) -> void:
	var place := _place_of(client, id)
	if place >= 0:
		if _requests[place]["type"] != "rollback":
			_requests.remove_at(place)
		var taken := holder != null and holder != client
		client.send({"type": "withdrawn", "id": id, "idle_seconds": idle_seconds, "taken": taken})


func _place_of(client: HyClient, id: int) -> int:
	return _requests.find_custom(
		func(request: Dictionary) -> bool: return request["client"] == client and request["id"] == id
	)
