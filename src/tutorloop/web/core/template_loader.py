"""Loads templates without their indentation, which would double the size of a gradebook."""

import re

from django.template import Origin
from django.template.loaders import filesystem


class Loader(filesystem.Loader):
    def get_contents(self, origin: Origin) -> str:
        return re.sub(r"\n +", "\n", super().get_contents(origin))
