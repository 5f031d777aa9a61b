"""An environment full of secrets, and a search for them."""

import zipfile

ENVIRONMENT = {
    "API_TOKEN": "canary-token-it's-" + "long" * 40,
    "DEPLOY_KEY": "canary-first-line\ncanary-second-line",
    "PLAIN": "canary-plain",
    "HOT_PATH_CFLAGS": "-g -Dcanary=canary-flag",
    "CI_REPOSITORY_URL": "https://ci:canary-url@example.invalid/a.git",
    "JAVA_TOOL_OPTIONS": "-Ddb.password=canary-java -Dother=canary-property",
    "NODE_OPTIONS": "--redirect-warnings=canary-node",
    "PYTHONPATH": "/canary-python",
}


def assert_no_canary(*paths):
    files = [file for path in paths for file in (path, *path.rglob("*")) if file.is_file()]
    assert len(files) >= len(paths)
    for file in files:
        data = file.read_bytes()
        if file.suffix == ".zip":
            with zipfile.ZipFile(file) as bundle:
                data += b"".join(map(bundle.read, bundle.namelist()))
        for encoding in ("utf-8", "utf-16-le"):
            at = data.find("canary-".encode(encoding))
            assert at < 0, (file, data[:at][-80:], data[at:][:80])
