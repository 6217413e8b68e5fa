"""The parts of the benchmark `soak`."""
