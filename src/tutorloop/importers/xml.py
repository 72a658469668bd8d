"""Parses XML from outside with no entities or namespaces, and strips SVG of scripts and links."""

import re
from xml.etree.ElementTree import Element, ParseError, tostring

from defusedxml import DefusedXmlException, ElementTree

from tutorloop.errors import InputError

MAX_DEPTH = 100
_DRAWING = frozenset(
    "svg g defs symbol use path rect circle ellipse line polyline polygon text tspan textPath title"
    " desc marker clipPath mask pattern linearGradient radialGradient stop image style".split()
)
_OUTSIDE = re.compile(r"url\(\s*(?!['\"]?#)|@import|javascript:|\\", re.I)


class MalformedXml(InputError):
    pass


def parse_xml(name: str, data: bytes) -> Element:
    try:
        root: Element = ElementTree.fromstring(data.lstrip())
    except DefusedXmlException:
        fault = "declares XML entities, which are not allowed"
        raise InputError(f"{name} {fault}. Export it again.") from None
    except (ParseError, ValueError, LookupError) as error:
        raise MalformedXml(f"{name} is not well-formed XML: {error}. Export it again.") from None
    level = [root]
    for _ in range(MAX_DEPTH):
        for element in level:
            element.tag = element.tag.rpartition("}")[2]
        if not (level := [child for element in level for child in element]):
            return root
    raise InputError(f"{name} is nested over {MAX_DEPTH} deep. Export it again.")


def clean_svg(name: str, data: bytes) -> bytes:
    root = parse_xml(name, data)
    if root.tag != "svg":
        raise InputError(f"{name} is not a picture. Use PNG, JPEG, GIF, WebP or SVG.")
    for element in list(root.iter()):
        drawn = (e for e in element if e.tag in _DRAWING)
        element[:] = [e for e in drawn if not (e.tag == "style" and _OUTSIDE.search(e.text or ""))]
        named = {key.rpartition("}")[2]: value for key, value in element.attrib.items()}
        element.attrib = {
            key: value
            for key, value in named.items()
            if not (key.lower().startswith("on") or _OUTSIDE.search(value))
            and (key != "href" or re.match(r"#|data:image/(?:png|jpeg|gif);", value))
        }
    root.set("xmlns", "http://www.w3.org/2000/svg")
    return bytes(tostring(root, "utf-8"))
