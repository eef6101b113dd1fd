"""Tries a bare `faultline run` on real projects, beside the command with which their authors test them."""
