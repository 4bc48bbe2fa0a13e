"""Blocks of numbers in, estimates out. Nothing here knows a column's name."""
