const [source, test] = ["src/click/formatting.py", "tests/test_formatting.py"];
const writeUsage = { path: source, from: "def write_usage(", until: "def write_heading(" };
const [width, neighbour] = ["        if text_width >= (term_len", "def test_help_formatter_write_text():\n"];

/** The bug that pallets/click fixed in 0551bf53, in the last release that had it. See `scripted.js` for the fields. */
export const click = {
  project: {
    name: "click",
    releases: [
      {
        registry: "pypi",
        name: "click",
        version: "8.3.3",
        checksum: "sha256:398329ad4837b2ff7cbe1dd166a4c0f8900c3ca3a218de04466f38f6497f18a2",
      },
    ],
    edits: [
      {
        path: "CHANGES.rst",
        from: "Version 8.3.3\n",
        to: "Version 8.4.0\n-------------\n\nUnreleased\n\nVersion 8.3.3\n",
      },
    ],
    ignored: [".venv/", "__pycache__/", ".pytest_cache/"],
    setUp: ["rm PKG-INFO", "python3 -m venv .venv", ".venv/bin/pip install -e . pytest==8.4.2"],
  },
  request:
    'HelpFormatter.write_usage("cli") prints only a blank line when there are no args. It should print "Usage: cli". ' +
    "Fix it, with a test and an entry in the changelog.",
  mustSee: [writeUsage],
  contract: {
    goal: "Make write_usage print the prefix and the program's name when there are no arguments.",
    findings:
      "write_usage passes the prefix to wrap_text as initial_indent. For empty text wrap_text returns an empty " +
      "string, so the prefix is lost and only the final line break is written.",
    checks: [{ command: `.venv/bin/python -m pytest -q ${test}` }],
    criteria: ['write_usage("cli") writes "Usage: cli" and a line break.', "A usage line with arguments is unchanged."],
  },
  files: [
    {
      path: source,
      change:
        "In HelpFormatter.write_usage, if args is empty, write usage_prefix without its trailing space, " +
        "then a line break, and return.",
      needs: [],
      mustSee: [writeUsage],
      edits: [
        {
          old_text: width,
          new_text: `        if not args:
            # wrap_text gives nothing for empty text, not even the indent.
            self.write(f"{usage_prefix.rstrip()}\\n")
            return

${width}`,
        },
      ],
    },
    {
      path: test,
      change:
        'Beside the other HelpFormatter test, add one that write_usage("cli") gives "Usage: cli\\n", ' +
        'and "Run: cli\\n" with the prefix "Run: ".',
      needs: [],
      mustSee: [{ path: test, text: "import click" }],
      edits: [
        {
          old_text: neighbour,
          new_text: `def test_help_formatter_write_usage_without_args():
    formatter = click.HelpFormatter()
    formatter.write_usage("cli")
    formatter.write_usage("cli", prefix="Run: ")
    assert formatter.getvalue() == "Usage: cli\\nRun: cli\\n"


${neighbour}`,
        },
      ],
    },
    {
      path: "CHANGES.rst",
      change: "Add an entry to the newest version: HelpFormatter.write_usage prints the usage line without args.",
      needs: [],
      lines: { start_line: 1, end_line: 40 },
      // Any entry will do, to copy its style.
      mustSee: [{ path: "CHANGES.rst", text: ":issue:`" }],
      edits: [
        {
          old_text: "Version 8.4.0\n-------------\n\nUnreleased\n",
          new_text: `Version 8.4.0
-------------

Unreleased

-   :meth:\`HelpFormatter.write_usage\` writes the prefix and the program's
    name when there are no arguments, instead of a blank line.
`,
        },
      ],
    },
  ],
};
