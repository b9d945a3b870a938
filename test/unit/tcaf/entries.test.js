import assert from "node:assert/strict";
import { parseContract } from "../../../src/tcaf/contract.ts";
import { contractWith, reprinted } from "./fixtures.js";

const A = ["src/a.ts"];
const AB = ["src/a.ts", "src/b.ts"];

// The field as written, the paths that it names, and the number of entries that name none.
const kinds = {
  "files to leave alone": [
    ["Modify:\n| File | Change |\n|---|---|\n| None | None |", []],
    ["Modify:\n| File | Change |\n|---|---|\n| `None` | |", []],
    ["Modify:\n| File | Change |\n|---|---|\n| src/a.ts | None |", [], 1],
    ["Modify: src/a.ts (should not change)", [], 1],
    ["Modify:\n- src/b.ts — shouldn't be modified\n- src/a.ts — none of its callers may throw", A, 1],
    ["Modify: src/a.ts (must stay the same)", [], 1],
  ],
  lists: [
    ["Modify: src/a.ts, src/b.ts", AB],
    ["Modify: src/a.ts; src/b.ts.", AB],
    ["Modify：src/a.ts、src/b.ts", AB],
    ["Modify: `src/a.ts` and `src/b.ts`", AB],
    ["Modify: src/a.ts, and src/b.ts", AB],
    ["Modify: src/a.ts src/b.ts", AB],
    ["Modify: `src/a.ts` `src/b.ts`", AB],
    ['Modify: ["src/a.ts", "src/b.ts"]', AB],
    ["Modify: “src/a.ts”, ‘src/b.ts’", AB],
    ["Modify:\n- src/a.ts\n- src/b.ts\n- src/a.ts", AB],
    ["Modify:\n\n* **src/a.ts**\n\n* **`src/b.ts`**\n", AB],
    ["Modify:\n    • src/a.ts\n    • src/b.ts", AB],
    ["Modify:\n1. src/a.ts\n2) src/b.ts", AB],
    ["Modify:\n- [ ] src/a.ts\n- [x] src/b.ts", AB],
    ["Modify:\n  src/a.ts\n  src/b.ts", AB],
    ["Modify: |\n  src/a.ts\n  src/b.ts", AB],
    ["Modify:\nFile | Change\n---|---\nsrc/a.ts | a helper\nsrc/b.ts | its test", AB],
    ["Modify: src/a.ts,\n        src/b.ts", AB],
    ["Modify: src/a.ts\nModify: src/b.ts", AB],
    ["Modify:\n```\nsrc/a.ts\nsrc/b.ts\n```", AB],
    ["Modify:\n| File | Change |\n|---|---|\n| `src/a.ts` | like `src/c.ts` |\n| src/b.ts | new |", AB],
    ["Modify:\n\n| # | Action | Path |\n|-|-|-|\n| 1 | Modify | src/a.ts |\n| 2 | Create | src/b.ts |", AB],
    ["Modify:\n- Code:\n  - src/a.ts\n- Tests\n  - src/b.ts", AB],
    ["Modify:\n- `src/`\n  - `a.ts`\n  - `b.ts`", AB],
    ["Modify:\nExisting files:\n- src/a.ts\nNew files:\n- src/b.ts", AB],
    ["Modify: these files:\n- src/a.ts\n- src/b.ts", AB],
    ["Modify (2 files):\n- Update `src/a.ts`\n- Create: src/b.ts", AB],
    ["## Modify\n### `src/a.ts`\n- `src/c.ts` has the pattern\n### 2. src/b.ts\nA new file.\n## Risk\nlow", AB],
    ["Modify: [`src/a.ts`](src/a.ts:12), [src/b.ts](./src/b.ts)", AB],
    ["Modify: src/a.ts\nCreate: src/b.ts", AB],
    ["Delete: src/a.ts\nFiles to modify: src/b.ts", AB],
  ],
  remarks: [
    ["Modify: `src/a.ts` (add `parseDate`, as in `src/b.ts`)", A],
    ["Modify: src/a.ts (add parseDate, as in\n  src/b.ts)", A],
    ["Modify: src/a.ts — new helper", A],
    ["Modify: src/a.ts - copy from src/c.ts, src/b.ts", A],
    ["Modify: src/a.ts — the same as in\n  src/b.ts", A],
    ["Modify: src/a.ts: export it", A],
    ["Modify: `src/a.ts` to match `src/b.ts`", A],
    ["Modify: src/a.ts only", A],
    ["Modify: src/a.ts (add a field; do not change the API)", A],
    ["Modify:\n- src/a.ts\n  - src/b.ts shows how\n  - `src/c.ts`", A],
    ["Modify:\n- `src/a.ts` — follow\n  `src/b.ts`", A],
    ["Modify: src/a.ts — helper; src/b.ts — its test", AB],
    ["Modify: src/a.ts (helper), src/b.ts (its test)", AB],
  ],
  spellings: [
    ["Modify: ./src/a.ts, src\\a.ts, `.\\src\\a.ts`, src/a.ts:19-32, `src/a.ts#L3-L9`, `src/a.ts`:7", A],
    ["Modify: /work/app/src/a.ts, C:\\app\\a.ts, ../x.ts", ["/work/app/src/a.ts", "C:/app/a.ts", "../x.ts"]],
    ["Modify: price.service.ts, .env, .git/config, ../x", ["price.service.ts", ".env", ".git/config", "../x"]],
    ["Modify: app/[locale]/(shop)/page.tsx, Makefile", ["app/[locale]/(shop)/page.tsx", "Makefile"]],
    ["Modify: (shop)/[...slug]/page.tsx (new)", ["(shop)/[...slug]/page.tsx"]],
    ["Modify: docs/my notes.md, `My Notes.md`, 文档/a b#1%.md", ["docs/my notes.md", "My Notes.md", "文档/a b#1%.md"]],
    [
      "Modify:\n- __init__.py\n- pkg/__main__.py\n- a/\\_\\_b\\_\\_.py",
      ["__init__.py", "pkg/__main__.py", "a/__b__.py"],
    ],
    ["Modify: src\\util\\_a.ts, routes/$id.tsx, +page.svelte", ["src/util/_a.ts", "routes/$id.tsx", "+page.svelte"]],
    ["Modify:\nMakefile: a new target\nbin/run", ["Makefile", "bin/run"]],
    ["Modify: docs/a (1).txt (a copy)", ["docs/a (1).txt"]],
    ["Modify: none.ts, no-files/a.ts", ["none.ts", "no-files/a.ts"]],
  ],
  "no file": [
    ["Modify: none", []],
    ["Modify: None expected", []],
    ["Modify: nothing before approval.", []],
    ["Modify:\n- `none`", []],
    ["Modify: N/A", []],
    ["Modify: none (src/a.ts is right, and src/b.ts too)", []],
    ["Modify: src/a.ts\nDo not touch: src/b.ts", A],
    ["Modify: src/a.ts\nDo not modify:\n- src/b.ts", A],
    ["Modify: src/a.ts\nModify (not now): src/b.ts", A],
    ["Modify: src/a.ts\nForbidden:\n- Modify: src/b.ts\n- Delete: src/c.ts", A],
    ["Modify: src/a.ts\nForbidden:\n  Modify: src/b.ts", A],
    ["Modify: src/a.ts\n## Forbidden\nDelete: src/b.ts", A],
    ["Modify: src/a.ts\nExample:\n```\nGoal: other\nModify: src/b.ts\n```", A],
  ],
  doubt: [
    ["Modify: src/, src/**/*.ts, related tests", [], 3],
    ["Modify: `src/{a,b}.ts`, src/.../a.ts, <path>, https://example.com/a.ts", [], 4],
    ["Modify: related tests, src/a.ts", A, 1],
    ["Modify: src/a.ts and its tests", A, 1],
    ["Modify: `parseDate`, tests", [], 2],
    ["Modify: everything except src/a.ts, src/b.ts", [], 1],
    ["Modify: nothing but src/a.ts", [], 1],
    ["Modify: tests for src/a.ts, src/b.ts", [], 1],
    ["Modify: src/a.ts, not src/b.ts", A, 1],
    ["Modify: `src/a.ts` or `src/b.ts`", [], 1],
    ["Modify: src/a.ts → src/b.ts", [], 1],
    ["Modify: my\\_file.py", [], 1],
    ["Modify: src/a\u202E.ts", [], 1],
    ["Modify:\n- src/a.ts\n- `src/b.ts` stays as it is", A, 1],
    ["Modify:\n- src/a.ts\n- src/b.ts (read only)\n- src/c.ts — no changes needed", A, 2],
    ["Modify:\n- src/a.ts\n- Leave alone:\n  - src/b.ts", A, 1],
    ["Modify:\n- src/a.ts\n\nThe files that I looked at on the way were these:\n- src/b.ts", A, 1],
    ["Modify: src/a.ts\n```ts\nconst x = 1;\nconsole.log\n```", A, 1],
  ],
};

describe("the files of a contract", () => {
  for (const [kind, cases] of Object.entries(kinds)) {
    describe(kind, () => {
      for (const [modify, paths, unresolved = 0] of cases) {
        it(JSON.stringify(modify), () => {
          const text = contractWith({ modify });
          for (const { entries } of [text, reprinted(text)].map(parseContract)) {
            assert.deepEqual(
              entries.flatMap((entry) => entry.path ?? []),
              paths,
            );
            assert.equal(entries.length - paths.length, unresolved);
          }
        });
      }
    });
  }

  it("shows an unresolved entry as written, and marks its line", () => {
    const { entries, problems } = parseContract(contractWith({ modify: "Modify:\n- `src/**/*.ts`\n- related tests" }));
    assert.deepEqual(entries, [
      { text: "src/**/*.ts", line: 5 },
      { text: "related tests", line: 6 },
    ]);
    assert.deepEqual(
      problems.map((problem) => problem.line),
      [5, 6],
    );
  });
});
