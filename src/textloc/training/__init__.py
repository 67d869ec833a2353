"""Fitting each method to labelled photos."""
