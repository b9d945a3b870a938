import assert from "node:assert/strict";
import { invocationOf } from "../../../src/workspace/programs/shells.ts";

const powershell = String.raw`C:\Windows\System32\WindowsPowerShell\v1.0\powershell.exe`;
const gitBash = String.raw`C:\Program Files\Git\bin\bash.exe`;

describe("the shell of a check", () => {
  const developers = [
    ["darwin", "/bin/zsh", ["source .venv/bin/activate && pytest"], []],
    [
      "linux",
      "/usr/bin/fish",
      ["source .venv/bin/activate.fish && pytest", "make; and make test", "set -x A 1; make"],
      ["a && b", ". .venv/bin/activate && pytest", "for f in *; do a $f; done", "set -e; a", "grep '; end' a"],
    ],
    ["linux", "/usr/bin/pwsh", ["Invoke-Pester"], ["a; b $HOME"]],
    [
      "win32",
      powershell,
      [String.raw`.venv\Scripts\Activate.ps1; pytest`, "$env:A = 1; a", "Invoke-Pester", '& "a b.exe"', "a; b"],
      ["a && b", "npm test", "set A=1&& a %A%", '"a b.exe" c', "pwsh -File a.ps1 && b", 'node -e "a; b"'],
    ],
    [
      "win32",
      gitBash,
      ["source .venv/Scripts/activate && pytest", "grep 'a\\sb' c", 'grep "a\\sb" c', "a '%NAME%'", "date +%Y%m%d"],
      [String.raw`.venv\Scripts\pytest`, "set A=1&& a", 'set "A=1" && a', 'a "%USERPROFILE%"', `a "it's" %NAME% "b's"`],
    ],
    ["win32", String.raw`C:\Windows\System32\bash.exe`, [], ["npm test"]],
  ];
  for (const [platform, shell, own, usual] of developers) {
    it(`is ${shell} only for what it can run`, () => {
      const programOf = (command) => invocationOf(command, "x", shell, platform).program;
      const fallback = platform === "win32" ? /cmd\.exe$/i : /^\/bin\/(ba)?sh$/;
      for (const command of own) assert.equal(programOf(command), shell, command);
      for (const command of usual) assert.match(programOf(command), fallback, command);
    });
  }

  for (const [command, given = command] of [
    ["./gradlew test --tests a/b", String.raw`.\gradlew test --tests a/b`],
    ["cd web/app && node_modules/.bin/tsc | ../count", String.raw`cd web/app && node_modules\.bin\tsc | ..\count`],
    ['node -e "a && b/two" https://example.com/a'],
    ["dir/s/b && echo a ^& b/two"],
  ]) {
    it(`gives cmd.exe ${given}`, () => {
      assert.equal(invocationOf(command, "x", powershell, "win32").args.at(-1), `"${given}"`);
    });
  }

  it("has PowerShell on Windows look for a .cmd of each program, and leaves its execution policy alone", () => {
    const command = '$env:A = "a; b"; npm test; npx tsc | npm run c; .\\d.ps1';
    const { args } = invocationOf(command, "x", powershell, "win32");
    const [first, second] = args.at(-1).split("\n");
    assert.match(first, /^foreach \(\$\w+ in 'npm', 'npx'\).*Set-Alias/);
    assert.deepEqual([args.slice(0, -1), second], [["-NoProfile", "-NonInteractive", "-Command"], command]);
    assert.ok(invocationOf(command, "x", "/usr/bin/pwsh", "linux").args.at(-1).startsWith(command));
  });

  it("never starts cmd.exe in a UNC path, and keeps the path and the command out of its parsing", () => {
    const share = String.raw`\\server\R&D`;
    const { cwd, args, env } = invocationOf("a && b", share, powershell, "win32");
    assert.match(cwd, /^[A-Z]:/i);
    assert.match(args.at(-1), /^"pushd .* popd /);
    assert.deepEqual(Object.values(env), [share, "a && b"]);
  });
});
