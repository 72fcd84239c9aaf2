"""An audit in words, for the terminal and for the page."""

from typing import Any

from ringpass.common.progress import name_some
from ringpass.common.text import printable

Audit = dict[str, Any]
LEAK_REMEDY = (
    "Given splits are kept, and the report also has the figures without the leaked test files. "
    "For splits that do not leak, give the dataset given_splits: false."
)


def verdict(audit: Audit) -> str:
    """What was looked for, where nothing was found."""
    categories = {finding["category"] for finding in audit["findings"]}
    parts = [] if "leak" in categories else [f"No leak found among {audit['files']} files."]
    if not audit["near_copies"]:
        parts.append("Near copies were not looked for.")
    if audit["sampled"] and "shortcut" not in categories:
        traits = ", ".join(audit["traits"]).replace("_", " ")
        parts.append(f"No shortcut found in {audit['sampled']} files, by {traits}.")
    if not audit["sampled"]:
        parts.append(
            "Shortcuts were not looked for, since that needs readable files of both classes."
        )
    return " ".join(parts)


def remedies(audit: Audit) -> list[str]:
    advice = [LEAK_REMEDY] * any(finding["category"] == "leak" for finding in audit["findings"])
    if audit["match"]:
        values = ", ".join(f"{key}: {value or 'null'}" for key, value in audit["match"].items())
        advice.append(
            f"To train without the shortcut, give the entry in images or faces match: {{{values}}}."
        )
    return advice


def describe_audit(audit: Audit) -> str:
    lines = []
    for finding in audit["findings"]:
        lines.append(f"{finding['category']}, {finding['kind']}: {finding['message']}")
        lines += [f"  {f['path']} and {f['repeats']}" for f in finding.get("files", [])[:3]]
    for key in ("unreadable", "left_out"):
        if paths := [file["path"] for file in audit[key]]:
            lines.append(f"{key.replace('_', ' ')}: {name_some(paths)}")
    return "\n".join(filter(None, [*map(printable, lines), verdict(audit), *remedies(audit)]))
