"""What runs in Hybrid's own process: it starts hosts, and sends them snippets."""
