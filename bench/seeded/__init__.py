"""The seeded-fault benchmark; docs/seeded.md describes it."""
