"""Test protocols: which scores are pooled into which figure."""
