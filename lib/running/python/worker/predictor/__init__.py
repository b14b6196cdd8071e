"""The proof of a predictor."""
