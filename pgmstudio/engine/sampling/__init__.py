"""Drawing samples, and estimating from them with errors that can be trusted."""
