"""Replaces the values of masked columns, and searches files for any that are left."""
