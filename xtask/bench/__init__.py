"""Benchmarks of roughfit beside its peers."""
