"""Measures how often faultline names the hunk that broke a real project."""
