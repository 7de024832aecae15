"""Models from data: columns, parameters, structure, validation and prediction."""
