"""Calling a system: its protocols, and the retries, pacing and journal around them."""
