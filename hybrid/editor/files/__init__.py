"""Scenes from glTF documents, and back."""
