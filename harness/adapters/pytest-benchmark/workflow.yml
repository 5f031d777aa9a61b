- uses: actions/setup-python@v5
  with:
#if .python-version
    python-version-file: "@FILE@"
#else
    python-version: "3.13"
#endif
- uses: actions/cache@v4
  with:
    path: |
      ~/.cache/pip
      ~/.cache/uv
      ~/.cache/pypoetry/artifacts
    key: hot-path-python-${{ runner.arch }}-${{ hashFiles('**/*.lock', '**/pyproject.toml', '**/setup.*', '**/*requirements*.txt') }}
    restore-keys: hot-path-python-${{ runner.arch }}-
- name: Make a Python environment
  run: |
    python3 -m venv --upgrade-deps "$RUNNER_TEMP/python"
    echo "$RUNNER_TEMP/python/bin" >>"$GITHUB_PATH"
    echo "VIRTUAL_ENV=$RUNNER_TEMP/python" >>"$GITHUB_ENV"
#if uv.lock
- working-directory: "@ITS_FOLDER@"
  run: pipx run uv sync --active --inexact --frozen --all-packages --no-editable
#elif poetry.lock
- working-directory: "@ITS_FOLDER@"
  run: pipx run poetry install --no-root
#elif pyproject.toml ~ ^\[(project|tool\.poetry)\]
- working-directory: "@ITS_FOLDER@"
  run: pip install '.[test,tests,testing,bench,benchmark,benchmarks]' # it skips extras that you lack
#elif setup.py
- working-directory: "@ITS_FOLDER@"
  run: pip install '.[test,tests,testing,bench,benchmark,benchmarks]' # it skips extras that you lack
#endif
#if pyproject.toml ~ ^\[dependency-groups\]\s(?:(?!\[).*\n)*test *=
- working-directory: "@ITS_FOLDER@"
  run: pip install --group test
#endif
#if requirements.txt
- env:
    REQUIREMENTS: "@FILE@"
  run: pip install -r "$REQUIREMENTS"
#endif
#if *test*requirements.txt requirements?test*.txt requirements/test*.txt test*/requirements.txt *dev?requirements.txt requirements?dev.txt requirements/dev.txt
- env:
    REQUIREMENTS: "@FILE@"
  run: pip install -r "$REQUIREMENTS"
#endif
- run: pip install pytest pytest-benchmark
