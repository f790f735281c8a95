"""Working widgets from code. A browser swallows the errors of their callbacks; here they are raised."""

import base64
import os
import re
from xml.etree import ElementTree

import ipywidgets
import pytest

TOOLS_REQUIRED = os.environ.get("QDTEACH_REQUIRE_TOOLS") == "1"


def parts(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from parts(child)


def press(button):
    for callback in button._click_handlers.callbacks:
        callback(button)


def other_values(control):
    if isinstance(control, ipywidgets.IntSlider | ipywidgets.FloatSlider | ipywidgets.FloatLogSlider):
        ends = [control.min, control.max]
        return [control.base**end for end in ends] if isinstance(control, ipywidgets.FloatLogSlider) else ends
    if isinstance(control, ipywidgets.Checkbox | ipywidgets.ToggleButton):
        return [not control.value]
    values = list(getattr(control, "_options_values", ()))
    return [(value,) for value in values] if isinstance(control, ipywidgets.SelectMultiple) else values[:12]


def drive(widget):
    """Move every control through its range, press every button and click the picture. The view must change."""
    views = set()

    def look():
        shown = [part for part in parts(widget) if isinstance(part, ipywidgets.Image | ipywidgets.HTML)]
        assert "could not be drawn" not in "".join(p.value for p in shown if isinstance(p, ipywidgets.HTML))
        views.add(tuple(hash(bytes(p.value) if isinstance(p, ipywidgets.Image) else p.value) for p in shown))

    look()
    for part in list(parts(widget)):
        if isinstance(part, ipywidgets.Button) and not part.disabled:
            press(part)
            look()
        elif values := other_values(part):
            before = part.value
            for value in values:
                part.value = value
                look()
            part.value = before
        elif getattr(part, "_on_click", None):
            for place in [(0.0, 0.0), (0.25, 0.45), (0.3, 0.6), (0.7, 0.5)]:
                part.click(*place)
                look()
    assert len(views) > 1, "no control changed what the widget shows"


def svg_of(playback):
    return ElementTree.fromstring(base64.b64decode(re.search(r'base64,(.*?)"', playback)[1]))


def require_tool(present, reason):
    """Skip where a program is missing, except in CI, which must have them all."""
    if not present:
        (pytest.fail if TOOLS_REQUIRED else pytest.skip)(reason)
