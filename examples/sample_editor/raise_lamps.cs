// A snippet, not a part of the editor: hybrid run raise_lamps.cs --attach PROJECT_DIR
var lamps = Scene.Objects.Where(o => o.Prefab == "lamp").ToList();
foreach (var lamp in lamps)
{
    PlaceObject(prefab: "rock", position: lamp.Position, name: $"Base of {lamp.Name}");
    lamp.Position += Vector3.Up;
}
return lamps.Select(lamp => lamp.Name);
