"""Trains a tutor: synthesising dialogues, LoRA, and scoring."""
