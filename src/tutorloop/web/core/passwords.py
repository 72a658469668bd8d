"""Passwords, and the codes that people copy from paper or a projector."""

import hashlib

from django.contrib.auth.hashers import Argon2PasswordHasher, PBKDF2PasswordHasher, make_password
from django.utils.crypto import get_random_string, salted_hmac

_CLEAR = "abcdefghjkmnpqrstuvwxyz23456789"  # no 0, o, 1, l or i


class Hasher(Argon2PasswordHasher):
    """Argon2id at OWASP's setting, which lets a whole class sign in within a couple of minutes."""

    memory_cost, time_cost, parallelism = 19 * 1024, 2, 1


class CardHasher(PBKDF2PasswordHasher):
    """A quick hash for random passwords, which have 59 bits and so need no stretching.

    It makes a class's cards in a moment. Django moves each to `Hasher` when it is first used.
    """

    algorithm, iterations = "card", 1


def random_code(length: int) -> str:
    return get_random_string(length, _CLEAR)


def card_password() -> tuple[str, str]:
    """Returns a new password, and what to store for it."""
    password = "-".join(random_code(4) for _ in range(3))
    return password, make_password(password, hasher="card")


def digest(token: str) -> str:
    """Returns what to store for a long random token."""
    return hashlib.sha256(token.encode()).hexdigest()


def keyed_digest(purpose: str, text: str) -> str:
    """Returns a digest that only this server can make, for text that could be guessed."""
    return salted_hmac(purpose, text, algorithm="sha256").hexdigest()


def setup_key() -> str:
    """Returns the set-up link's key, which takes the server's output or its secret to know."""
    return keyed_digest("setup", "")[:32]


def pseudonym(key: int | str) -> str:
    return keyed_digest("pseudonym", str(key))[:12]
