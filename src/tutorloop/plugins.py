"""Tables that hold tutorloop's own parts of one kind, and those that installed packages add."""

import logging
from collections.abc import Iterator, Mapping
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

    def __init__(self, group: str, kind: type[T], built_in: Mapping[str, T]) -> None:
        self.group, self._kind, self._built_in = group, kind, built_in

    def __getitem__(self, name: str) -> T:
        return self._built_in[name] if name in self._built_in else self._installed[0][name]

    def __iter__(self) -> Iterator[str]:
        return iter([*self._built_in, *self._installed[0]])

    def __len__(self) -> int:
        return len(self._built_in) + len(self._installed[0])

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

    def reload(self) -> None:
        """Forgets the installed plug-ins, so that the next use looks for them again."""
        vars(self).pop("_installed", None)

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
                logging.getLogger(__name__).warning(faults[point.name])
        return entries, faults

    def _load(self, point: EntryPoint, rivals: list[str]) -> T:
        if point.name in self._built_in or rivals:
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
