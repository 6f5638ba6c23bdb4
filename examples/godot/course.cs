// Build a course, and keep it only if a bot can finish it
// It runs in the game in `hop`:  hybrid run examples/godot/course.cs --attach HOP --arg "gaps=[2,2,2,2,2,2]"
double[] gaps = Args.ContainsKey("gaps") ? Args["gaps"].As<double[]>() : [2, 1.8, 2.2, 2, 2.2, 2];
double[] headings = [25, 0, -50, -115, -175, -170];

OpenScene("res://level.tscn");
var stops = new List<Vector3>();
var at = Vector3.Zero;
for (var i = 0; i < gaps.Length; i++)
{
    var isLast = i == gaps.Length - 1;
    var (reach, angle) = (gaps[i] + (i == 0 || isLast ? 2.75 : 2), headings[i] * Math.PI / 180);
    at += new Vector3((float)(reach * Math.Cos(angle)), 0.5f, (float)(reach * Math.Sin(angle)));
    CreateNode(scene: isLast ? "res://goal.tscn" : "res://platform.tscn", parent: "Course", properties: new { position = at });
    if (!isLast)
        CreateNode(scene: "res://coin.tscn", parent: "Course", properties: new { position = at + 0.3f * Vector3.UnitY });
    stops.Add(at);
}

StartGame();
string[] watch = ["Player:position", "Player:has_won", "Player:coins"];
var step = StepGame(20, watch: watch);
foreach (var stop in stops)
    while (!(bool)step.Values["Player:has_won"])
    {
        var here = step.Values["Player:position"].As<Vector3>();
        if (here.Y < -5 || step.Frame > 1800)
            throw new Exception($"The bot did not get across gap {stops.IndexOf(stop) + 1}");
        var way = (stop - here) with { Y = 0 };
        if (way.Length() < 0.3 && here.Y > stop.Y - 0.1)
            break;
        way = Vector3.Normalize(way);
        var hold = new Dictionary<string, float>
        {
            [way.X > 0 ? "right" : "left"] = Math.Abs(way.X),
            [way.Z > 0 ? "back" : "forward"] = Math.Abs(way.Z),
        };
        var ahead = here + 0.2f * (way + Vector3.UnitY);
        if (RaycastInGame(ahead, ahead - 0.5f * Vector3.UnitY, ignore: ["Player"]) is null)
            hold["jump"] = (bool)CallGameMethod("Player", "is_on_floor") ? 1 : 0;
        step = StepGame(2, hold: hold, watch: watch);
    }
return $"The bot reached the flag in {step.Frame / 60.0:F1} s, with {step.Values["Player:coins"]} coins";
