"""A study's page of results. It needs only the standard library."""

import re
import sys
from pathlib import Path


def markdown(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def write_results(folder, sections, keep=False):
    """Write and print ``results.md``, a heading and a body for each section. With ``keep``, the
    page's other sections stay."""
    if keep and (page := Path(folder) / "results.md").exists():
        parts = re.split(r"^## (.+)\n\n", page.read_text(), flags=re.MULTILINE)
        sections = dict(zip(parts[1::2], map(str.strip, parts[2::2]), strict=True)) | sections
    text = "\n\n".join(f"## {title}\n\n{body}" for title, body in sections.items()) + "\n"
    Path(folder).mkdir(parents=True, exist_ok=True)
    (Path(folder) / "results.md").write_text(text)
    print(text)


def run_parts(folder, parts):
    """Measure the parts that the command names, or all. Each is a function that gives sections."""
    for number, name in enumerate(sys.argv[1:] or parts):
        if name not in parts:
            sys.exit(f"{name} is none of {', '.join(parts)}.")
        write_results(folder, parts[name](), keep=bool(sys.argv[1:] or number))
