"""What a model is: immutable values, with edits as pure functions in `edits`."""
