"""A table of text and figures, as CSV, Markdown and LaTeX. In each, text stays text."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ringpass.evaluation.estimates import Estimate

Value = str | int | float | Estimate | None  # a float is shown as it was written
_LATEX = {
    **{mark: "\\" + mark for mark in "&%$#_{}"},
    **{mark: "{" + mark + "}" for mark in "[]*"},  # after \\ they would be its options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
}


@dataclass(frozen=True)
class Sheet:
    title: str
    heads: list[str]
    rows: list[list[Value]]
    remarks: list[str] = field(default_factory=list)
    percent: bool = False

    def figure(self, value: Estimate) -> str:
        spread = "" if value.spread is None else f" ± {self._number(value.spread)}"
        return self._number(value.value) + spread

    def bounds(self, value: Estimate) -> str:
        ends = [self._number(end, 2) for end in value.interval or ()]
        return f"[{', '.join(ends)}]" if ends else ""

    def text(self, value: Value) -> str:
        if isinstance(value, Estimate):
            return f"{self.figure(value)} {self.bounds(value)}".strip()
        return "" if value is None else str(value)

    def is_numeric(self, column: int) -> bool:
        return not any(isinstance(row[column], str) for row in self.rows)

    def save(self, stem: Path) -> None:
        stem.parent.mkdir(exist_ok=True)
        stem.with_suffix(".md").write_text(self.markdown(), encoding="utf-8")
        stem.with_suffix(".tex").write_text(self.latex(), encoding="utf-8")
        with stem.with_suffix(".csv").open("w", encoding="utf-8", newline="") as file:
            columns = (own for n in range(len(self.heads)) for own in self._csv_columns(n))
            csv.writer(file).writerows(map(_no_formula, row) for row in zip(*columns, strict=True))

    def markdown(self) -> str:
        rule = ["---:" if self.is_numeric(n) else "---" for n in range(len(self.heads))]
        body = [
            [_markdown(v) if isinstance(v, str) else self.text(v) for v in row] for row in self.rows
        ]
        lines = (
            f"| {' | '.join(row)} |" for row in [list(map(_markdown, self.heads)), rule, *body]
        )
        parts = [f"## {_markdown(self.title)}", "\n".join(lines), *map(_markdown, self.remarks)]
        return "\n\n".join(parts) + "\n"

    def latex(self) -> str:
        """It needs the package booktabs."""
        head, *body = (self._latex_row(row) for row in [list[Value](self.heads), *self.rows])
        align = "".join("r" if self.is_numeric(n) else "l" for n in range(len(self.heads)))
        caption = _latex(" ".join([self.title.rstrip(".") + ".", *self.remarks]))
        lines = [r"\begin{table}", r"\centering", rf"\caption{{{caption}}}"]
        lines += [rf"\begin{{tabular}}{{{align}}}", r"\toprule", head, r"\midrule", *body]
        return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{table}", ""])

    def _latex_row(self, row: list[Value]) -> str:
        return " & ".join(_latex(self.text(value)) for value in row) + r" \\"

    def _number(self, share: float, digits: int = 3) -> str:
        return f"{100 * share:z.{digits - 2}f}" if self.percent else f"{share:z.{digits}f}"

    def _csv_columns(self, column: int) -> Iterator[list[Value]]:
        """An estimate's spread and bounds get columns of their own."""
        values, head = [row[column] for row in self.rows], self.heads[column]
        scale = 100 if self.percent else 1
        parts: list[list[Value]] = []
        for value in values:
            if isinstance(value, Estimate):
                shares = [value.value, value.spread, *(value.interval or [None] * 2)]
                parts.append([None if s is None else round(scale * s, 6) for s in shares])
            else:
                parts.append([value, None, None, None])
        for place, ending in enumerate(("", " sd", " low", " high")):
            if not place or any(own[place] is not None for own in parts):
                yield [head + ending, *(own[place] for own in parts)]


def _no_formula(value: Value) -> Value:
    is_risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_risky else value


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~#$]", r"\\\g<0>", " ".join(text.split()))


def _latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in " ".join(text.split()))
