"""Intervals and tests, as plain functions of counts."""
