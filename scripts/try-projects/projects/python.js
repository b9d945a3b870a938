const release = (name, version, hash) => ({ registry: "pypi", name, version, checksum: `sha256:${hash}` });

const ignored = [".venv/", "__pycache__/", ".pytest_cache/", "*.egg-info/"];
const pytestFailure = /\b\d+ failed, \d+ passed/;

export const pythonProjects = [
  {
    name: "pip",
    kind: "`pip install -e`",
    releases: [release("marshmallow", "4.0.1", "e1d860bd262737cb2d34e1541b84cb52c32c72c9474e3fe6f30f137ef8b0d97f")],
    ignored,
    setUp: ["python3 -m venv .venv", ".venv/bin/pip install -e . pytest==8.4.2 simplejson==3.20.1"],
    check: ".venv/bin/pytest -q tests/test_validate.py",
    bug: {
      path: "src/marshmallow/validate.py",
      from: "length = len(value)",
      to: "length = len(value) + 1",
      prints: pytestFailure,
    },
  },
  {
    name: "uv",
    kind: "uv",
    releases: [release("cachetools", "6.2.4", "82c5c05585e70b6ba2d3ae09ea60b79548872185d2f24ae1f2709d37299fd607")],
    adapted: "It gets a group of development dependencies, and a lock file. It is built with setuptools.",
    files: { "pyproject.toml": '\n[dependency-groups]\ndev = ["pytest==8.4.2"]\n' },
    ignored,
    tools: ["uv"],
    setUp: ["rm -r src/cachetools.egg-info", "uv sync"],
    check: "uv run pytest -q tests/test_keys.py",
    bug: {
      path: "src/cachetools/keys.py",
      from: "type(v) for v in args",
      to: "None for v in args",
      prints: pytestFailure,
    },
    install: {
      path: "pyproject.toml",
      from: '"pytest==8.4.2"',
      to: '"pytest==8.4.2", "six==1.17.0"',
      command: "uv sync",
      lock: "uv.lock",
      // Otherwise the check would install the dependency itself.
      check: 'uv run --no-sync python -c "import six"',
      restore: "uv sync --locked",
    },
  },
  {
    name: "poetry",
    kind: "Poetry",
    releases: [release("tomlkit", "0.13.3", "430cf247ee57df2b94ee3fbe588e71d362a941ebb545dec29b53961d61add2a1")],
    adapted: "It is installed without its linters and documentation tools. The environment is in Poetry's cache.",
    edits: [
      {
        path: "pyproject.toml",
        from: 'pre-commit = "^2.20.0"\nmypy = "^0.990"\nSphinx = "^4.3.2"\nfuro = "^2022.9.29"\n',
        to: "",
      },
    ],
    ignored,
    tools: ["poetry"],
    setUp: ["poetry env remove --all", "poetry install --no-interaction"],
    outside: { command: "poetry env info --path", paths: /^\/.+/gm },
    // In an empty environment, `poetry run pytest` would find the machine's own pytest and pass.
    check: "poetry run python -m pytest -q tests/test_utils.py",
    bug: { path: "tomlkit/_utils.py", from: 'if sign == "-":', to: 'if sign == "":', prints: pytestFailure },
  },
];
