"""How selections, spools and drawings show themselves."""

from html import escape

import pandas as pd

ROWS_SHOWN = 5

_COLUMNS = ["source_path", "path", "station", "tag", "data_type", "time_min", "time_max", "dims"]


class Drawing(str):
    """SVG, which a notebook shows as a picture, or text, which it shows as lines."""

    def _repr_svg_(self) -> str | None:
        return str(self) if "<svg" in self[:200] else None

    def __repr__(self) -> str:
        return f"<SVG picture of {len(self):,} characters>" if self._repr_svg_() else str(self)


def counted(patches: int) -> str:
    return "1 patch" if patches == 1 else f"{patches:,} patches"


def _brief(head: pd.DataFrame) -> pd.DataFrame:
    return head[[name for name in _COLUMNS if name in head and head[name].dropna().ne("").any()]]


def as_text(title: str, head: pd.DataFrame) -> str:
    return title if head.empty else f"{title}\n{_brief(head).to_string(na_rep='')}"


def as_html(title: str, head: pd.DataFrame) -> str:
    table = "" if head.empty else _brief(head).to_html(na_rep="")
    return f"<div><p><strong>{escape(title)}</strong></p>{table}</div>"
