"""The Python side of nbproof. It needs only the standard library, and is never installed."""
