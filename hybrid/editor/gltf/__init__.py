"""The glTF format: reading a file and checking it. Nothing here knows of scenes."""
