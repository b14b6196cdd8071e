"""Observes one run of a notebook or a pipeline."""
