"""Algorithms alone: arrays in, typed results out, no Django."""
