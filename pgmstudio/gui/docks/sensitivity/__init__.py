"""The Sensitivity dock."""
