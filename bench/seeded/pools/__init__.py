"""The part of the seeded benchmark in which one C program is tested with a large pool of inputs."""
