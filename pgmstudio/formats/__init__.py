"""Reading and writing files: a module for each format, and `files` to choose among them."""
