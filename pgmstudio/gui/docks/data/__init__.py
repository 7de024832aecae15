"""The Data dock: a project's table, its columns, and how they meet the nodes."""
