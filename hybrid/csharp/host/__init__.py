"""What runs in the host, the child process that has .NET and Roslyn loaded."""
