import assert from "node:assert/strict";
import { hidesExitCode } from "../../../src/runners/exit-code.ts";

describe("a check that hides its exit code", () => {
  for (const command of [
    "node --test | tail",
    "node --test 2>&1 | tail -20",
    'pytest; echo "exit $?"',
    "npm test || true",
    "npm test || exit 0",
    "npm test || echo failed",
    "cd web && npm test |& tee log",
    "pytest | grep passed",
    "pytest; ruff check",
    "python manage.py test; python manage.py check",
    "pytest\necho done",
    "./check.sh | sort | head",
    "bash -c 'go test ./... | tail'",
    "(npm test || true) && echo ok",
    "set -o pipefail; npm test || true",
    "npm test && echo ok || echo failed",
    "CI=1 npm test > log; cat log",
    "tsc; exit 0",
    "npm test &",
    "npm test > log 2>&1 & wait",
    "./check.sh & sleep 5; cat log",
  ]) {
    it(`is ${JSON.stringify(command)}`, () => assert.match(hidesExitCode(command), /exit code/));
  }

  for (const command of [
    "npm test",
    "npm test 2>&1",
    "a && b",
    "npm test && echo ok",
    "set -o pipefail; node --test | tail",
    "set -euo pipefail\npytest | tee log\necho done",
    "bash -o pipefail -c 'pytest | tail'",
    "go test -run 'A|B' ./...",
    'node -e "a(); b() || true"',
    'python -c "a()\nb()"',
    "cat x | grep y",
    "cd web; npm test",
    "node x.js | sort | diff - expected",
    "npm test || exit 1",
    "npm test || (echo failed; exit 1)",
    "pytest; code=$?; rm -r out; exit $code",
    "rm -r out || true; npm test",
    "npm test # | tail",
    "grep -q x a.txt",
    "npm run build; npm test",
    "node test/server.js & npm test",
    "npm test & wait $!",
    "npm test &> log",
    "",
    "echo 'open",
  ]) {
    it(`is not ${JSON.stringify(command)}`, () => assert.equal(hidesExitCode(command), undefined));
  }
});
