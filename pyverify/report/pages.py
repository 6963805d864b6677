"""Fills the templates. Each page holds its own style, pictures and script, so it stands alone."""

import base64
import io
from typing import Any, NamedTuple, cast

import jinja2
import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class Picture(NamedTuple):
    uri: str
    caption: str

    @classmethod
    def of(cls, ax: Axes, caption: str) -> "Picture":
        svg, figure = io.BytesIO(), cast(Figure, ax.figure)
        # With no date and no random ids, the same results give the same bytes.
        with matplotlib.rc_context({"svg.hashsalt": "pyverify"}):
            figure.savefig(svg, format="svg", metadata={"Date": None})
        return cls(
            f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}", caption
        )


def render(template: str, /, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(**values)
