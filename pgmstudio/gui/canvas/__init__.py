"""The canvas: one widget that draws a diagram's shapes and turns pointer input into edits."""
