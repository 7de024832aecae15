"""The parts of the benchmark `features`."""
