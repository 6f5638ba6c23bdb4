"""Finding or downloading a .NET SDK, and building the host with it."""
