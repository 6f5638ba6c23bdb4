"""What the client and the host share: the names and settings of the gRPC service."""
