"""Selective prediction: withholding the answers that the labeled rows do not determine."""
