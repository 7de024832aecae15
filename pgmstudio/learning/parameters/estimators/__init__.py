"""For each kind of distribution, the numbers that best explain weighted cases of its family."""
