"""Backbones, the embedding cache, saved models and the training loop."""
