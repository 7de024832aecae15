"""The panels round the canvas, a module for each."""
