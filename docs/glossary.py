"""Writes the tables of glossary.md from assets/glossary.toml."""

import re
from pathlib import Path

from gnnviz.figures import glossary

page = Path(__file__).with_suffix(".md")
text = page.read_text(encoding="utf-8")
symbols = {name: symbol.meaning for name, symbol in glossary.notation().items()}
terms = dict(sorted(glossary.terms().items(), key=lambda term: term[0].casefold()))
for heading, rows in (("Term", terms), ("Symbol", symbols)):
    head = f"| {heading} | Meaning |\n|---|---|\n"
    table = "".join(f"| **{name}** | {meaning} |\n" for name, meaning in rows.items())
    before, after = re.split(rf"{re.escape(head)}(?:\|.*\n)*", text)
    text = before + head + table + after
page.write_text(text, encoding="utf-8")
