"""The walk in docs/live.md, as it is written."""

import os
import re

from driver import ROOT, tool
from recorder import complete


def test_the_pages_commands_lead_to_the_hot_function(project):
    script = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/live.md").read_text(), re.S))
    (project.root / "scenarios").symlink_to(ROOT / "scenarios")
    path = f"{project.runner.parent}:{os.environ['PATH']}"
    printed = tool("sh", "-ec", "trap 'kill $server || :' EXIT\n" + script, cwd=project.root,
                   env={**os.environ, "PATH": path})
    assert "demo-server" in printed and "is_prime" in printed
    out = complete(project, ".artifacts/highcpu")
    assert out.share("count_primes.*") > 0.8 and out.share("handle_request.*") > 0.8
    assert "is_prime" in out.text("flamegraph.svg")
