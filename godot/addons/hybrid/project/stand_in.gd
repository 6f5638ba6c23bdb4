extends Node
## Stands in for an autoload whose own script does not compile yet. See `settings.gd`.
