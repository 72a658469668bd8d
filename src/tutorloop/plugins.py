"""Tables that hold tutorloop's own parts of one kind, and those that installed packages add."""

import logging
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from typing import Generic, TypeVar

from tutorloop.errors import InputError

T = TypeVar("T")


class PluginError(InputError):
    """An installed plug-in can't be used. The message names it and its package."""


class PluginTable(Mapping[str, T], Generic[T]):
    """Maps names to the built-in entries, and then to those of an entry-point group.

    An entry point names an instance of `kind`, and is loaded when the table is first listed or
    asked for a name that is not built in. One that is broken, or whose name is taken, is logged and
    left out, so that the rest still work. `require` and `check` raise its error.
    """

    def __init__(
        self, group: str, kind: type[T], built_in: Mapping[str, T], reserved: Collection[str] = ()
    ) -> None:
        self.group, self._kind, self._built_in = group, kind, built_in
        self._taken = {*built_in, *reserved}

    def __getitem__(self, name: str) -> T:
        return self._built_in[name] if name in self._built_in else self._working[name]

    def __iter__(self) -> Iterator[str]:
        return iter([*self._built_in, *self._working])

    def __len__(self) -> int:
        return len(self._built_in) + len(self._working)

    def require(self, name: str) -> T:
        """Returns an entry that a user named, or raises an error that says why there is none."""
        if name in self:
            return self[name]
        if fault := self._installed[1].get(name):
            raise PluginError(fault)
        raise InputError(f"{name!r} is not known. Choose from: {', '.join(self)}.")

    def check(self) -> None:
        """Raises `PluginError` if any installed plug-in was left out."""
        if faults := self._installed[1]:
            raise PluginError("\n".join(faults.values()))

    @contextmanager
    def running(self, name: str) -> Iterator[T]:
        """Gives an entry. If an installed one's code then fails, the error names the plug-in."""
        try:
            yield self.require(name)
        except Exception as error:
            if name in self._built_in or isinstance(error, InputError):
                raise
            fault = f"failed ({type(error).__name__}: {error}). Upgrade or uninstall it."
            raise PluginError(f"The plug-in {name!r}, in {self.group}, {fault}") from error

    def reload(self) -> None:
        """Forgets the installed plug-ins, so that the next use looks for them again."""
        for name in ("_installed", "_working"):
            vars(self).pop(name, None)

    @cached_property
    def _working(self) -> dict[str, T]:
        for fault in self._installed[1].values():
            logging.getLogger(__name__).warning(fault)
        return self._installed[0]

    @cached_property
    def _installed(self) -> tuple[dict[str, T], dict[str, str]]:
        """Loads the plug-ins. Returns those that work, and what is wrong with each other."""
        points = sorted(entry_points(group=self.group), key=lambda point: point.name)
        entries, faults = {}, {}
        for point in points:
            rivals = [_package(p) for p in points if p.name == point.name and p is not point]
            try:
                entries[point.name] = self._load(point, rivals)
            except PluginError as error:
                faults[point.name] = (
                    f"The plug-in {point.name!r} of the package {_package(point)}, in {self.group},"
                    f" {error}. Upgrade or uninstall that package."
                )
        return entries, faults

    def _load(self, point: EntryPoint, rivals: list[str]) -> T:
        if point.name in self._taken or rivals:
            raise PluginError(f"has a name that {rivals[0] if rivals else 'tutorloop'} also uses")
        try:
            entry = point.load()
        except Exception as error:  # another package's code may raise anything
            raise PluginError(f"could not be loaded ({type(error).__name__}: {error})") from error
        if not isinstance(entry, self._kind):
            kind = f"{self._kind.__module__}.{self._kind.__name__}"
            raise PluginError(f"must be an instance of {kind}, and {point.value} is not")
        return entry


def _package(point: EntryPoint) -> str:
    return point.dist.name if point.dist else point.module
