"""How a posterior depends on the probabilities that were typed into the model, the evidence staying as it is."""
