"""gRPC calls as bytes that go both ways.

grpcio's public interface passes every message through two more threads at each end, and those hand-offs are
most of what a tool call costs. So both ends drive the layer below it, and fall back if that layer changes.
"""
