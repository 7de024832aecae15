"""The Samples dock."""
