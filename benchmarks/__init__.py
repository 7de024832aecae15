"""Speed measurements. Run one with ./run benchmark NAME."""
