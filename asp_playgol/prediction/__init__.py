"""Prediction with learned relations: saved programs on new facts, and a scikit-learn classifier."""
