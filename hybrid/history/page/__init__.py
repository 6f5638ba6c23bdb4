"""The page of history and approvals: its server, its routes, and in `static/` what the browser runs."""
