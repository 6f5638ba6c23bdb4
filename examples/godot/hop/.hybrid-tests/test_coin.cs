// Walking into a coin collects it
OpenScene("res://level.tscn");
CreateNode(scene: "res://coin.tscn", name: "Bait", properties: new { position = new Vector3(1.4f, 0, 0) });
StartGame();
ListenToGame(["Bait:collected"]);
if (StepGame(20, hold: ["right"]).Signals.Count() != 1)
    throw new Exception("The coin was not collected");
