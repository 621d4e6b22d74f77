"""Whole jobs: runners, batch and streaming."""
