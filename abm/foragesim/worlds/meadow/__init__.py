"""Insects in a meadow of flowers."""
