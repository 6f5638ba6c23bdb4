@tool
extends RefCounted
## A tile set's sources, and the tiles of an atlas. Godot stores a tile under keys such as "1:0/0/terrain":
## its column and row, its alternative, and a property of its TileData.

@warning_ignore_start("inferred_declaration", "return_value_discarded", "unsafe_call_argument")
@warning_ignore_start("unsafe_cast", "unsafe_method_access", "unsafe_property_access")

const HyClasses := preload("../classes.gd")
const HyDecoder := preload("../decoder.gd")
const HyEncoder := preload("../encoder.gd")
const HyForm := preload("form.gd")
const HyProblem := preload("../../problem.gd")

const TILES := (
	'[{"atlas": [1, 0], "physics_layer_0/polygon_0/points": [[-8, -8], [8, -8], [8, 8], [-8, 8]], '
	+ '"terrain_set": 0, "terrain": 0, "terrains_peering_bit/right_side": 0, "custom_data/damage": 2}]'
)
const TILES_NOTE := "Makes or changes the given tiles. Each takes `alternative`, and TileData's properties."
const SOURCES := (
	'{"0": {"type": "TileSetAtlasSource", "texture": "res://tiles.png", "texture_region_size": [16, 16], '
	+ '"tiles": %s}}' % TILES
)
const TERRAINS := '{"mode": "Match Sides", "terrain_0": {"name": "Grass"}}'

static var _tile_key := RegEx.create_from_string(r"^(\d+):(\d+)/(?:(\d+)(?:/|$))?(.*)")


static func forms() -> Array:
	var sources: Array[Callable] = [_source_ids, _source, _set_source]
	return [
		HyForm.new("TileSet", "physics_layer_0", '{"collision_layer": 1}'),
		HyForm.new("TileSet", "navigation_layer_0", '{"layers": 1}'),
		HyForm.new("TileSet", "terrain_set_0", TERRAINS),
		HyForm.new("TileSet", "custom_data_layer_0", '{"name": "damage", "type": "int"}'),
		HyForm.new("TileSet", "sources", SOURCES, TILES_NOTE).with_items(
			["sources/*"], "TileSetSource", sources
		),
		HyForm.new("TileSetAtlasSource", "tiles", TILES, TILES_NOTE).with_value(["*:*/*"], _read, _write),
		HyForm.new("TileData", "physics_layer_0/polygon_0/points", "[[-8, -8], [8, -8], [8, 8]]"),
		HyForm.new("TileData", "terrains_peering_bit", '{"right_side": 0, "top_left_corner": 0}'),
		HyForm.new("TileData", "custom_data", '{"damage": 2}'),
	]


## The parts of a key such as "1:0/0/terrain". The alternative is -1 for a key of the whole tile.
static func parse(key: String) -> Dictionary:
	var found := _tile_key.search(key)
	if found == null:
		return {}
	return {
		"atlas": Vector2i(int(found.get_string(1)), int(found.get_string(2))),
		"alternative": int(found.get_string(3)) if found.get_string(3) else -1,
		"rest": found.get_string(4),
	}


## Makes the tile if it is missing. Returns whether it is there.
static func ensure(source: TileSetAtlasSource, atlas: Vector2i, alternative: int) -> bool:
	if not source.has_tile(atlas):
		if source.texture == null:
			HyProblem.report("Give the source its texture and texture_region_size before its tiles.")
		elif not source.has_room_for_tile(atlas, Vector2i.ONE, 1, Vector2i.ZERO, 1):
			var grid := source.get_atlas_grid_size()
			HyProblem.report("There is no room for a tile at %s. The texture has %s cells." % [atlas, grid])
		else:
			source.create_tile(atlas)
	if not HyProblem.text and alternative > 0 and not source.has_alternative_tile(atlas, alternative):
		source.create_alternative_tile(atlas, alternative)
	return HyProblem.text.is_empty()


static func data(source: TileSetAtlasSource, atlas: Vector2i, alternative: int) -> TileData:
	var exists := source.has_tile(atlas) and source.has_alternative_tile(atlas, alternative)
	return source.get_tile_data(atlas, alternative) if exists else null


## A function that finds this tile's data again, whose first bound argument is the source.
static func finder(tile: TileData, sources: Array) -> Callable:
	for source: Variant in sources.filter(func(one: Variant) -> bool: return one is TileSetAtlasSource):
		for index: int in source.get_tiles_count():
			var atlas: Vector2i = source.get_tile_id(index)
			for place: int in source.get_alternative_tiles_count(atlas):
				var alternative: int = source.get_alternative_tile_id(atlas, place)
				if source.get_tile_data(atlas, alternative) == tile:
					return data.bind(source, atlas, alternative)
	return Callable()


static func sources_of(tiles: TileSet) -> Array:
	return range(tiles.get_source_count()).map(tiles.get_source_id).map(tiles.get_source) if tiles else []


## What a layer of custom data holds. A tile has a value of that type from the start.
static func custom_info(tile: TileData, name: String) -> Dictionary:
	if not tile.has_custom_data(name):
		return {}
	return HyClasses.info_for(typeof(tile.get_custom_data(name))).merged(
		{"name": "custom_data/" + name}, true
	)


static func _source_ids(tiles: TileSet) -> Array:
	return range(tiles.get_source_count()).map(tiles.get_source_id).map(str)


static func _source(tiles: TileSet, id: String) -> TileSetSource:
	return tiles.get_source(int(id)) if id.is_valid_int() and tiles.has_source(int(id)) else null


static func _set_source(tiles: TileSet, id: String, source: TileSetSource) -> void:
	if not id.is_valid_int() or int(id) < 0:
		HyProblem.report("A source's id is a whole number, unlike '%s'." % id)
		return
	if _source(tiles, id):
		tiles.remove_source(int(id))
	if source:
		tiles.add_source(source, int(id))


static func _read(source: TileSetAtlasSource, reader: HyEncoder) -> Array:
	var tiles := {}
	for info: Dictionary in source.get_property_list():
		var key := parse(info["name"]) if info["usage"] & PROPERTY_USAGE_STORAGE else {}
		if key.is_empty():
			continue
		var alternative := maxi(key["alternative"], 0)
		var tile: Dictionary = tiles.get_or_add(
			[key["atlas"], alternative], {"atlas": reader.typed(key["atlas"])}
		)
		if alternative:
			tile["alternative"] = alternative
		var value: Variant = source.get(info["name"])
		if key["rest"] and value != null:
			tile[key["rest"]] = reader.property(value, info)
	return tiles.values()


static func _write(source: TileSetAtlasSource, value: Variant, writer: HyDecoder) -> void:
	for given: Variant in HyForm.list(value, "tiles"):
		if given is not Dictionary or "atlas" not in given:
			HyDecoder.mismatch(given, "an object with its atlas coordinates", "A tile")
			return
		var atlas: Variant = HyDecoder.plain(given["atlas"], TYPE_VECTOR2I, "atlas")
		var alternative: Variant = HyDecoder.plain(given.get("alternative", 0), TYPE_INT, "alternative")
		if HyProblem.text or not ensure(source, atlas, alternative):
			return
		var whole := {}
		var own := {}
		for key: String in given:
			if key.begins_with("animation_") or key in ["size_in_atlas", "next_alternative_id"]:
				whole["%d:%d/%s" % [atlas.x, atlas.y, key]] = given[key]
			elif key not in ["atlas", "alternative"]:
				own[key] = given[key]
		writer.fill(source, whole)
		writer.fill(source.get_tile_data(atlas, maxi(alternative, 0)), own)
