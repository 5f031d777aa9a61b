"""No byte of any output holds a secret of the environment."""

import pytest

from canaries import ENVIRONMENT, assert_no_canary
from runtimes import needs, slow
from sides import DOUBLE, WIDE, commit, git, write_side
from test_runtimes import declare
from watcher import watching

pytestmark = pytest.mark.timing

TOKEN = ENVIRONMENT["API_TOKEN"]
# All that a careless script might print.
TELL = (
    'env >&2; echo "$API_TOKEN" $DEPLOY_KEY "$CI_REPOSITORY_URL" >&2; '
    "echo $JAVA_TOOL_OPTIONS | cut -d= -f2 | cut -d' ' -f1 >&2"
)
EXPORTS = [
    word
    for name in ("save", "html", "markdown", "junit", "csv", "benchmark-json")
    for word in (f"--{name}", f"out/{name}")
]


@pytest.fixture
def secretive(project):
    project.env = dict(ENVIRONMENT)
    return project


def declare_command(project, script, build=":"):
    project.write(
        "scenarios/x.lua",
        f"""command {{ operation = "x", run = {{ "sh", "-c", [[{script}]] }}, build = [[{build}]] }}
            scenario {{ name = "y", operations = {{ "x" }} }}""",
    )


@pytest.mark.slow
def test_a_profile_a_comparison_and_a_bundle_have_none(secretive):
    root = secretive.root
    commit(write_side(root, compiler="cc"))
    git(root, "remote", "add", "origin", ENVIRONMENT["CI_REPOSITORY_URL"])
    commit(write_side(root, DOUBLE, compiler="cc"))
    # The largest copy of the stack reaches the environment above it.
    secretive.run("work", 1000, "--stack-size", "64K", "-o", "out/run")
    secretive.run("pack", "out/run", "-o", "out/run.zip")
    secretive.run("compare", "HEAD~1", "HEAD", *WIDE, *EXPORTS, code=3)
    assert_no_canary(root / "out", root / ".artifacts/compare")


@pytest.mark.parametrize("runtime", ["node", slow("jvm"), "python"])
def test_a_managed_profile_has_none(secretive, runtime):
    needs(runtime)
    declare(secretive, runtime)
    made = secretive.profile("split", 10, "plain")
    assert runtime != "jvm" or "Picked up JAVA_TOOL_OPTIONS" in made.text("worker.log")
    assert_no_canary(made.path)


@pytest.mark.quick
@pytest.mark.parametrize(
    "script, build, kept",
    [
        (f"{TELL}; kill -SEGV $$", ":", "crash.txt"),
        (f"{TELL}; exit 1", ":", "worker.log"),
        (":", f"{TELL}; exit 1", "error.txt"),
    ],
)
def test_a_failure_that_prints_them_leaves_none(secretive, script, build, kept):
    declare_command(secretive, f"ulimit -c 0; {script}", build)
    secretive.run("x", 1, "-o", "out/run", code=2)
    summary = {"GITHUB_STEP_SUMMARY": str(secretive.root / "out/summary")}
    secretive.run("bench", *EXPORTS, code=2, env=summary)
    assert "https://ci:*****" in (secretive.root / "out/run.failed" / kept).read_text()
    assert_no_canary(secretive.root / "out")


@pytest.mark.quick
def test_a_worker_that_says_one_in_place_of_the_protocol_leaves_none(secretive):
    for line in ("$API_TOKEN", "fail $API_TOKEN"):
        secretive.write(
            "scenarios/x.lua",
            f"""worker {{ operations = {{ "x" }}, run = {{ "sh", "-c", [[echo "{line}" >&4]] }} }}
                scenario {{ name = "y", operations = {{ "x" }} }}""",
        )
        assert "*****" in secretive.error("x", 1, "-o", "out/run", code=2)
        assert_no_canary(secretive.root / "out")


@pytest.mark.quick
def test_a_recording_has_none_even_in_its_command_line_or_a_long_log(secretive):
    script = f'{TELL}; yes "$API_TOKEN" | head -n 40000'
    secretive.run("record", "-o", "out", "--", "sh", "-c", script, "sh", f"--auth={TOKEN}")
    assert "--auth=*****" in (secretive.root / "out/command.txt").read_text()
    assert_no_canary(secretive.root / "out")


@pytest.mark.quick
def test_ordinary_text_is_not_masked(project):
    plain = {"GIT_AUTHOR_NAME": "somebody", "SSH_AUTH_SOCK": "/dev/null", "KEYBOARD": "qwerty"}
    words = [*plain.values(), "short"]
    project.run("record", "-o", "out", "--", "echo", *words, env={**plain, "TOKEN": "short"})
    assert (project.root / "out/worker.log").read_text().split() == words


def test_only_a_dump_has_them_and_it_is_private_warned_of_and_not_packed(secretive):
    command = ("sh", "-c", "echo; read line", TOKEN)
    with watching(secretive, "--capture", "trace,dump", "--after", "0s", "--", *command) as watcher:
        watcher.process.stdout.readline()
        watcher.fire()
        watcher.hear("Disarmed")
        watcher.process.stdin.close()
        watcher.end()
    (dump,) = (secretive.root / "out").glob("core.*")
    assert "may hold its secrets" in watcher.said
    assert dump.stat().st_mode & 0o077 == 0 and b"canary-plain" in dump.read_bytes()
    assert f"{dump.name} is left out" in secretive.run("pack", "out").stderr
    dump.unlink()
    assert_no_canary(secretive.root / "out", secretive.root / "out.zip")
