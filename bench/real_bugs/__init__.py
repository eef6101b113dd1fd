"""Real bugs, taken from pairs of releases. docs/seeded.md describes the method."""
