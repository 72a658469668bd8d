"""Numerical derivatives, to check the hand-written ones against."""

import numpy as np


def gradient(function, at, step=1e-5):
    """Differentiates a function of one array by central differences."""
    nudges = step * np.eye(at.size).reshape(-1, *at.shape)
    slopes = [(function(at + nudge) - function(at - nudge)) / (2 * step) for nudge in nudges]
    return np.reshape(slopes, (*at.shape, *np.shape(slopes[0])))


def hessian(function, at, step=1e-3):
    return gradient(lambda point: gradient(function, point, step), at, step)


def log_loss(odds, correct):
    return (np.logaddexp(0, odds) - correct * odds).sum()
