"""Tells a full disk or a lost database, which will pass, from a fault in the code."""

import errno

from django.db.utils import InterfaceError, OperationalError


def cause_of(error: BaseException | None) -> BaseException | None:
    while error:
        full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
        if full or isinstance(error, OperationalError | InterfaceError):
            return error
        error = error.__cause__ or error.__context__
    return None
