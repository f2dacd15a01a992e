"""Typed columns, and the few operations on them that every layer above shares."""
