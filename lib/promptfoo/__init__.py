"""Turning a promptfoo configuration into a suite, without running any of it."""
