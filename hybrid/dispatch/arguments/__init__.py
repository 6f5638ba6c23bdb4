"""From the JSON that a script sent to the arguments of a tool."""
