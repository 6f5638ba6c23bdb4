"""The link to a running editor. Its other end is `dotnet-host/Package/Runner`."""
