"""The Learn dock: arrows and numbers from the attached table, and how well they predict."""
