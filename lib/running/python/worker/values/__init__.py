"""Describes Python values as the few kinds of node that nbproof stores and compares."""
