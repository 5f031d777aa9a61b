"""The README, CONTRIBUTING.md and the pages under docs/."""

import re

from driver import ROOT

INDEX = "docs/README.md"
PAGES = {INDEX if path.name == "README.md" else path.name: path
         for path in sorted(ROOT.glob("docs/*.md"))}
PAGES.update({name: ROOT / name for name in ["README.md", "CONTRIBUTING.md"]})


def blocks(page, language):
    """The text of each fenced block in that language."""
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page].read_text(), re.S | re.M)
