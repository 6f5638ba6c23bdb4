@tool
extends "group.gd"
## The cells of a GridMap in 3D and of a TileMapLayer in 2D, and what they can hold.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyEdit := preload("../undo/edit.gd")
const HyGeometry := preload("../view/geometry.gd")
const HyTarget := preload("../values/target.gd")

const CELL2 := {"type": "array", "items": INTEGER, "minItems": 2, "maxItems": 2}
const CELL3 := {"type": "array", "items": INTEGER, "minItems": 3, "maxItems": 3}
const MOST_TILES := 16384


func _declare() -> void:
	_name = "cells"
	var tool := _offer(
		add_grid_item, UNDOABLE, "Add a model to a GridMap's mesh library. Returns its item id."
	)
	tool.takes("collision", "Give it a collision shape that follows the mesh.").returns(INTEGER)

	tool = _offer(set_grid_cells, UNDOABLE, "Fill cells of a GridMap with one item, or empty them.")
	tool.takes("cells", "Each is [x, y, z].", list_of(CELL3))
	tool.takes("item", "An id in its mesh library, or -1 to empty the cells.")
	tool.takes("yaw", "Degrees about Y.", {"enum": [0, 90, 180, 270]})

	var cell := record("GridCell", {"cell": CELL3, "item": INTEGER, "name": TEXT, "orientation": INTEGER})
	_offer_pages(get_grid_cells, "List the filled cells of a GridMap.", "cells", cell)

	var description := "Cut a texture into tiles for a TileMapLayer's tile set. Returns their source id."
	tool = _offer(add_tile_source, UNDOABLE, description)
	tool.takes("path", "The layer, or a tile set's file.").takes("tile_size", "In pixels.", CELL2).returns(
		INTEGER
	)

	tool = _offer(set_tile_cells, UNDOABLE, "Paint cells of a TileMapLayer with one tile, or erase them.")
	tool.takes("cells", "Each is [x, y].", list_of(CELL2))
	tool.takes("source", "An id in its tile set, or -1 to erase the cells.")
	tool.takes("atlas", "The tile's column and row in the source. By default, [0, 0].", CELL2)

	tool = _offer(
		paint_terrain, UNDOABLE, "Paint cells of a TileMapLayer with the tiles of a terrain that fit."
	)
	tool.takes("cells", "Each is [x, y].", list_of(CELL2))
	tool.takes("terrain", "Its name or number, or -1 to erase.", {"type": ["string", "integer"]})
	tool.takes("as_path", "Join each cell only to the next, as for a road.")

	cell = record("TileCell", {"cell": CELL2, "source": INTEGER, "atlas": CELL2, "alternative": INTEGER})
	_offer_pages(get_tile_cells, "List the painted cells of a TileMapLayer.", "cells", cell)


func add_grid_item(path: String, scene: String, collision := true) -> Variant:
	var map := _node(path, "GridMap") as GridMap
	var packed := HyFiles.load_scene(scene) if map else null
	if packed == null:
		return null
	var model := packed.instantiate()
	var parts := HyGeometry.meshes(model)
	model.free()
	if parts.size() != 1:
		return HyProblem.report("An item is one mesh, and %s has %d." % [scene, parts.size()])
	var library: MeshLibrary = _own_resource(map, "mesh_library")
	var item := library.get_last_unused_item_id()
	_transaction.edit().change(map, library, _add_item.bind(library, item, scene, parts[0], collision))
	return item


func set_grid_cells(path: String, cells: Array, item: int, yaw := 0) -> void:
	var map := _node(path, "GridMap") as GridMap
	if map == null:
		return
	var items := map.mesh_library.get_item_list() if map.mesh_library else PackedInt32Array()
	if item != GridMap.INVALID_CELL_ITEM and item not in items:
		var known := Array(items).map(
			func(id: int) -> String: return "%d %s" % [id, map.mesh_library.get_item_name(id)]
		)
		HyProblem.report(
			"There is no item %d. Its items are [%s]; see add_grid_item." % [item, ", ".join(known)]
		)
	var orientation := map.get_orthogonal_index_from_basis(Basis(Vector3.UP, deg_to_rad(yaw)))
	var content := [item, orientation] if item >= 0 else [-1, -1]
	var read := func(cell: Vector3i) -> Array:
		return [map.get_cell_item(cell), map.get_cell_item_orientation(cell)]
	var write := func(cell: Vector3i, held: Array) -> void: map.set_cell_item(cell, held[0], maxi(held[1], 0))
	_fill(map, cells.map(HyDecoder.plain.bind(TYPE_VECTOR3I, "A cell")), content, read, write)


func get_grid_cells(path: String, limit := 1000, offset := 0) -> Variant:
	var map := _node(path, "GridMap") as GridMap
	if map == null:
		return null
	var describe := func(cell: Vector3i) -> Dictionary:
		var item := map.get_cell_item(cell)
		var is_known := map.mesh_library != null and item in map.mesh_library.get_item_list()
		return {
			"cell": [cell.x, cell.y, cell.z],
			"item": item,
			"name": map.mesh_library.get_item_name(item) if is_known else "",
			"orientation": map.get_cell_item_orientation(cell),
		}
	return _page("cells", map.get_used_cells(), limit, offset, describe)


func add_tile_source(path: String, texture: String, tile_size: Array) -> Variant:
	var target := HyTarget.new(_transaction, path)
	var layer := target.object
	if layer and layer is not TileMapLayer and layer is not TileSet:
		return HyProblem.report("'%s' is a %s, not a TileMapLayer or a TileSet." % [path, layer.get_class()])
	var image := HyFiles.load_resource(texture) as Texture2D if layer else null
	var size: Variant = HyDecoder.plain(tile_size, TYPE_VECTOR2I, "tile_size")
	if image == null or size == null:
		return HyProblem.report("%s is not a texture." % texture)
	var counts := Vector2i(image.get_size() / Vector2(size.maxi(1)))
	if size.x < 1 or size.y < 1 or counts.x * counts.y < 1 or counts.x * counts.y > MOST_TILES:
		return HyProblem.report(
			"tile_size must cut the texture %s into 1 to %d tiles." % [image.get_size(), MOST_TILES]
		)
	var source := TileSetAtlasSource.new()
	source.texture = image
	source.texture_region_size = size
	for index: int in counts.x * counts.y:
		source.create_tile(Vector2i(index % counts.x, floori(float(index) / counts.x)))
	if layer is TileMapLayer and layer.tile_set == null:
		_write(layer, {"tile_set": {"tile_size": tile_size}})
	var tiles: TileSet = layer if layer is TileSet else _own_resource(layer, "tile_set")
	# Godot's own next id goes on counting after a rollback, so that a dry run would change the answer.
	var id: int = ([-1] + range(tiles.get_source_count()).map(tiles.get_source_id)).max() + 1
	target.change(
		func(edit: HyEdit) -> void: edit.change(target.node, tiles, tiles.add_source.bind(source, id))
	)
	return id


func set_tile_cells(path: String, cells: Array, source: int, atlas := [], alternative := 0) -> void:
	var layer := _node(path, "TileMapLayer") as TileMapLayer
	var tile: Variant = HyDecoder.plain(atlas, TYPE_VECTOR2I, "atlas") if atlas else Vector2i.ZERO
	if HyProblem.text:
		return
	if source != -1 and not (layer.tile_set and layer.tile_set.has_source(source)):
		HyProblem.report("Its tile set has no source %d; see add_tile_source." % source)
	elif source != -1:
		var tiles := layer.tile_set.get_source(source)
		if not (tiles.has_tile(tile) and tiles.has_alternative_tile(tile, alternative)):
			HyProblem.report("Source %d has no tile at %s with alternative %d." % [source, tile, alternative])
	var content := [source, tile, alternative] if source != -1 else [-1, Vector2i(-1, -1), -1]
	var write := func(cell: Vector2i, held: Array) -> void: layer.set_cell(cell, held[0], held[1], held[2])
	_fill(
		layer, cells.map(HyDecoder.plain.bind(TYPE_VECTOR2I, "A cell")), content, _tile_at.bind(layer), write
	)


func paint_terrain(path: String, cells: Array, terrain: Variant, terrain_set := 0, as_path := false) -> void:
	var layer := _node(path, "TileMapLayer") as TileMapLayer
	var number: Variant = _terrain(layer.tile_set, terrain_set, terrain) if layer else null
	var places: Array[Vector2i] = []
	places.assign(_checked(cells.map(HyDecoder.plain.bind(TYPE_VECTOR2I, "A cell"))))
	if HyProblem.text:
		return
	var paint := layer.set_cells_terrain_path if as_path else layer.set_cells_terrain_connect
	HyLog.error = ""
	_transaction.edit().change(layer, layer, paint.bind(places, terrain_set, number, false))
	var missed := places.filter(
		func(cell: Vector2i) -> bool:
			var tile := layer.get_cell_tile_data(cell)
			return number >= 0 and (tile == null or tile.terrain != number)
	)
	if HyLog.error or (missed and missed.size() == places.size()):
		HyProblem.report(
			(
				"No tile of that terrain fits. Set the tiles' terrain_set, terrain and peering bits. "
				+ HyLog.error
			)
		)
	elif missed:
		HyProblem.note(
			"No tile of that terrain fits %d of the cells, such as %s." % [missed.size(), missed[0]]
		)


func get_tile_cells(path: String, limit := 1000, offset := 0) -> Variant:
	var layer := _node(path, "TileMapLayer") as TileMapLayer
	if layer == null:
		return null
	var describe := func(cell: Vector2i) -> Dictionary:
		var tile := _tile_at(cell, layer)
		return {
			"cell": [cell.x, cell.y],
			"source": tile[0],
			"atlas": [tile[1].x, tile[1].y],
			"alternative": tile[2]
		}
	return _page("cells", layer.get_used_cells(), limit, offset, describe)


static func _add_item(library: MeshLibrary, item: int, scene: String, part: Variant, collision: bool) -> void:
	library.create_item(item)
	library.set_item_name(item, scene.get_file().get_basename())
	library.set_item_mesh(item, part.mesh)
	library.set_item_mesh_transform(item, part.transform)
	if collision:
		library.set_item_shapes(item, [part.mesh.create_trimesh_shape(), part.transform])


static func _tile_at(cell: Vector2i, layer: TileMapLayer) -> Array:
	return [
		layer.get_cell_source_id(cell),
		layer.get_cell_atlas_coords(cell),
		layer.get_cell_alternative_tile(cell)
	]


static func _terrain(tiles: TileSet, terrain_set: int, terrain: Variant) -> Variant:
	if tiles == null or terrain_set not in range(tiles.get_terrain_sets_count()):
		return HyProblem.report(
			"Its tile set has no terrain set %d; see read_tools for TileSet." % terrain_set
		)
	var names := []
	for number: int in tiles.get_terrains_count(terrain_set):
		names.append(tiles.get_terrain_name(terrain_set, number))
	if terrain in names or (terrain is int and terrain in range(-1, names.size())):
		return terrain if terrain is int else names.find(terrain)
	return HyDecoder.mismatch(terrain, "one of %s, or its number" % JSON.stringify(names), "terrain")


## The node's resource, which it is given first if it has none, or only that of another file.
func _own_resource(node: Node, key: String) -> Resource:
	_write(node, {key: {}})
	return node.get(key)


static func _checked(cells: Array) -> Array:
	for cell: Variant in cells if not HyProblem.text else []:
		if cell != cell.clampi(-32768, 32767):
			HyProblem.report("Godot saves a cell's coordinates in 16 bits, and %s does not fit." % cell)
	return [] if HyProblem.text else cells


func _fill(map: Node, cells: Array, content: Array, read: Callable, write: Callable) -> void:
	var contents := {}
	for cell: Variant in _checked(cells):
		if read.call(cell) != content:
			contents[cell] = content
	if contents:
		var edit := _transaction.edit()
		edit.make_editable(map)
		if content[0] == -1:  # a cell that comes back is saved last, so only a copy of all restores the order
			edit.guard(map)
		edit.perform(HySteps.HyCells.new(map, contents, read, write))
