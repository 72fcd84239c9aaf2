"""Fakes made from real media."""
