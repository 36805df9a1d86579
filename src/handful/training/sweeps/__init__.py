"""Searching a recipe's settings, and choosing among the runs."""
