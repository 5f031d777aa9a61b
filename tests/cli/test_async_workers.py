"""Work that is awaited, or done on another thread, is measured whole or fails the run."""

import pytest

from conversation import Conversation, Refusal, answer
from runtimes import needs, program


@pytest.fixture
def node(tmp_path):
    """Makes an ES module whose one operation has the given statements."""
    needs("node")

    def make(statements):
        (tmp_path / "worker.mjs").write_text(f"""
            import {{ setTimeout as sleep }} from "node:timers/promises";
            const {{ main }} = await import(`${{process.env.HOT_PATH_BINDINGS}}/hot_path.js`);
            main({{ async work(c) {{ {statements} }} }});""")
        return [program("node"), tmp_path / "worker.mjs"]
    return make


@pytest.fixture
def python(tmp_path):
    needs("python")

    def make(statements):
        (tmp_path / "worker.py").write_text(
            "import asyncio, threading, hot_path\n@hot_path.operation\n"
            f"async def work(c):\n    {statements}\nhot_path.main()")
        return [program("python"), tmp_path / "worker.py"]
    return make


def assert_awaits_each_iteration(worker):
    with Conversation(worker, "work") as talk:
        talk.start()
        assert talk.run(5)["elapsed"] >= 90e6
        assert talk.stop() == b"last"


def test_node_awaits_each_iteration(node):
    assert_awaits_each_iteration(node('c.result(await c.measureAsync(() => sleep(20, "last")))'))


def test_python_awaits_each_iteration(python):
    assert_awaits_each_iteration(python(
        "for _ in c.loop(): got = await asyncio.sleep(0.02, 'last')\n    c.result(got)"))


@pytest.mark.parametrize("statements, reason", [
    ("c.measure(async () => {})", "measureAsync"),
    ("c.measure(() => sleep(1))", "measureAsync"),
    ("c.measure(function* () {})", "does the work"),
    ("c.measure(() => (function* () {})())", "would never run"),
    ("await c.measureAsync(async () => (async function* () {})())", "would never run"),
    ("c.measureAsync(() => sleep(1))", "missing await"),
    ("await c.measureAsync(() => new Promise(() => {}))", "never settles"),
    ("await c.measureAsync(() => Promise.reject(new URIError('no')))", "URIError: no"),
    ("c.measure(() => { Promise.reject(new URIError('no')); })", "URIError: no"),
    ("c.measure(() => 1); c.check(Promise.resolve(false), 'equal')", "await it"),
    ("c.measure(() => 1); c.result([1])", "TypeError"),
    ("c.integer('big')", "bigint()"),
    ("throw 'text'", "threw 'text'"),
])
def test_node_refuses_what_it_would_get_wrong(node, statements, reason):
    with pytest.raises(Refusal) as raised:
        answer(node(statements), "work", {"big": ("integer", str(2**53 + 1))})
    assert raised.value.word == "fail" and reason in raised.value.text


@pytest.mark.parametrize("statement, reason", [
    ("asyncio.sleep(1)", "'sleep' was never awaited"),
    ("hot_path.keep(n for n in range(9))", "generator object, whose work would never run"),
])
def test_python_refuses_work_that_never_runs(python, statement, reason):
    with pytest.raises(Refusal, match=reason):
        answer(python(f"for _ in c.loop(): {statement}"), "work")


def test_node_says_when_it_has_compiled_new_code(node):
    with Conversation(node("let n = 0; c.measure(() => { const until = Date.now() + 20; "
                           "const made = globalThis[n] = new Function(`return ${n++}`); "
                           "while (Date.now() < until) made(); })"), "work") as talk:
        talk.start()
        assert talk.run(0)["compiled"]
        assert any(talk.run(1).get("compiled") for _ in range(200))


def test_an_exception_on_another_python_thread_fails_the_run(python):
    with pytest.raises(Refusal, match="ZeroDivisionError"):
        answer(python("for _ in c.loop(): t = threading.Thread(target=lambda: 1 / 0); "
                      "t.start(); t.join()"), "work")


def test_python_keeps_real_clocks_when_every_module_s_are_frozen(python):
    assert_awaits_each_iteration(python("""import sys, time
    clocks = [value for name, value in vars(time).items() if name.endswith("_ns")]
    for module in list(sys.modules.values()):
        for name, value in list(vars(module).items()):
            if any(value is clock for clock in clocks):
                setattr(module, name, lambda *_: 7)
    for _ in c.loop(): time.sleep(0.02)
    c.result("last")"""))
