"""Refuses a request to the API, with a status and a reason."""

import time

from django.core.cache import cache


class Refusal(Exception):
    def __init__(self, status: int, detail: str) -> None:
        self.status, self.detail = status, detail


def limit_rate(name: str, per_minute: int, detail: str) -> None:
    """Refuses more than so many calls in a minute. Each web process keeps its own count."""
    key = f"{name}:{time.time() // 60}"
    cache.add(key, 0, timeout=120)
    if cache.incr(key) > per_minute:
        raise Refusal(429, detail)
