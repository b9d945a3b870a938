import assert from "node:assert/strict";
import { checksOf, contractWith, reprinted } from "./fixtures.js";

const MANUAL = undefined;

const commands = [
  ["`npm test -- price`", ["npm test -- price"]],
  ["`npm test`, `npm run lint` and `make`.", ["npm test", "npm run lint", "make"]],
  ["`npm test`; the page loads", ["npm test", MANUAL]],
  ["`rg  -n '**x**|__y__' src\\*.ts; echo $?`", ["rg  -n '**x**|__y__' src\\*.ts; echo $?"]],
  ["``echo `date` > out``", ["echo `date` > out"]],
  ['`node -e "process.exit(1)"`', ['node -e "process.exit(1)"']],
  ["`CI=1 ./scripts/test.sh`; `exit 3`; `mytool check`", ["CI=1 ./scripts/test.sh", "exit 3", "mytool check"]],
  [
    "\n1. Run `npm test`\n2. Types: `npx tsc` (no errors)\n3. **`go vet ./...`** — passes",
    ["npm test", "npx tsc", "go vet ./..."],
  ],
  ["\n- `npm test` should pass\n- `pytest` from the repository root", ["npm test", "pytest"]],
  ["\n- `npm test`\n  - `npm run other` is not needed", ["npm test"]],
  ["\n- Unit tests:\n  - `npm test`", ["npm test"]],
  ["\nUnit tests: `npm test`\nLint: `npm run lint`", ["npm test", "npm run lint"]],
  ["\n```sh\n# both\nnpm test -- 'a/**'\nnpm run lint\n```", ["npm test -- 'a/**'", "npm run lint"]],
  [
    "\n1. The tests\n   ```bash\n   npm test \\\n     -- price\n   ```\n2. The page loads",
    ["npm test -- price", MANUAL],
  ],
  ["\n```console\n$ npm test\n3 passing\n```", ["npm test"]],
  ["\n```sh\ncd web\nnpm test\n```", ["cd web && npm test"]],
  ["\n| Purpose | Command |\n|-|-|\n| Count | `git ls-files \\| wc -l` |", ["git ls-files | wc -l"]],
  ["npm test -- price; npm run build", ["npm test -- price", "npm run build"]],
  ["\n- cargo test --all — the whole suite\n- pytest tests/test_a.py", ["cargo test --all", "pytest tests/test_a.py"]],
  ["```sh\nnpm test\n```", ["npm test"]],
  ["`'/my tools/node' x.js`; `/opt/node x.js`; `[ -f a ]`", ["'/my tools/node' x.js", "/opt/node x.js", "[ -f a ]"]],
  ["`for f in *.js; do node $f; done`", ["for f in *.js; do node $f; done"]],
  ["\n- `npm test` — the tests in test/ pass\n- `make` to make sure it builds", ["npm test", "make"]],
  ["none", []],
];

const prose = [
  "targeted price test",
  "`targeted price test; typecheck`",
  "make sure it builds",
  "`make sure the page loads`",
  "go to the settings page",
  "npm test passes",
  "npm test -- price still works",
  "npm run build succeeds",
  "`parseDate`",
  "`/api/tasks`",
  "`total` is never negative",
  "`total` — never negative",
  "`src/a.ts` compiles",
  "`src/a.test.ts`",
  "`a.test.ts`",
  "`<exact command>`",
  "`npm test -- <name>`",
  "Verify that `parseDate(x)` returns null",
  "review `git diff -- backlog.md`",
  "Do not run `npm publish`",
  "Never run: `rm -rf build`",
  "`npm publish` — do not run this",
  "`npm test` in `packages/web`",
  "`npm test` (in packages/web/)",
  "Run `npm start` and open the page",
  "Manual: `npm start`",
  "\n- Do not run:\n  - `npm publish`",
  "\n```sh\nif test -d build; then\n  rm -r build\nfi\n```",
  "\n```sh\ncd web # the client\nnpm test\n```",
  "\n```js\nnode\n```",
  "\n```\nall tests pass\n```",
  "`npm test\u202E`",
];

function commandsOf(field) {
  const text = contractWith({ checks: `Checks: ${field}` });
  assert.deepEqual(checksOf(reprinted(text)), checksOf(text));
  return checksOf(text).map((check) => check.command);
}

describe("the checks of a contract", () => {
  for (const [field, expected] of commands) {
    it(`reads ${JSON.stringify(field)}`, () => assert.deepEqual(commandsOf(field), expected));
  }
  for (const field of prose) {
    it(`leaves ${JSON.stringify(field)} manual`, () => assert.deepEqual(commandsOf(field), [MANUAL]));
  }

  it("splits a line of manual checks, but not a list item", () => {
    const read = (checks) => checksOf(contractWith({ checks }));
    assert.deepEqual(read("Checks: targeted price test; typecheck"), [
      { text: "targeted price test" },
      { text: "typecheck" },
    ]);
    assert.deepEqual(read("Checks:\n- open it; see the date"), [{ text: "open it; see the date" }]);
  });
});
