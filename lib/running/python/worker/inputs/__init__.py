"""Writes a run's input files again: varied for the challenge, or cut down for the sample."""
