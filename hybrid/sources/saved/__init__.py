"""Scripts that are kept in a folder, and offered as tools in both languages."""
