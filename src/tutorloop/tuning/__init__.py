"""Trains a tutor model: synthesises dialogues, fits a LoRA adapter and scores it."""
