"""A diagram without Qt: shapes, labels and layout. The canvas draws these same shapes."""
