import { existsSync } from "node:fs";
import { win32 } from "node:path";

/** How to start a check. `verbatim` is for cmd.exe, which splits its command line by rules of its own. */
export interface Invocation {
  program: string;
  args: string[];
  cwd: string;
  env?: Record<string, string>;
  verbatim?: boolean;
}

const FISH = /\.fish\b|; *(and|or|end)\b|(^|; *|&& *)set +-\w*[lgU]|^set +-x +\w|\$status\b/;
const POWERSHELL = /^& |^\$\w+ *=|\$env:|(^|[;&|] *)(\. +)?(\S+\.ps1|[A-Z][a-z]+-[A-Z][a-z]\w*)([\s;]|$)/;
const CMD = /[\w.:]\\\w|%\w+%|(^|& *)set +"?\w+=/i;

/** By itself PowerShell would report any failure as 1. */
const PASS_EXIT_CODE = "\nif (!$?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }";

/**
 * Checks are mostly written for sh or cmd.exe, whatever shell the developer types in: Windows PowerShell has no `&&`,
 * and fish cannot `source` a script for sh. So a shell with another grammar gets the commands that are written in it.
 */
export function invocationOf(command: string, cwd: string, shell = "", platform = process.platform): Invocation {
  const name = win32.basename(shell.toLowerCase(), ".exe");
  const isWindows = platform === "win32";
  const unquoted = command.replace(/"[^"]*"|'[^']*'/g, '""');
  const own = (...args: string[]) => ({ program: shell, args, cwd });

  if (/^(pwsh|powershell)/.test(name) && (POWERSHELL.test(unquoted) || (isWindows && unquoted.includes("; "))))
    return own("-NoProfile", "-NonInteractive", "-Command", command + PASS_EXIT_CODE);
  if (isWindows) {
    // The bash.exe in System32 starts WSL, which has other paths and programs.
    const isGitBash = name === "bash" && !/\\(system32|sysnative)\\/i.test(shell);
    return isGitBash && !CMD.test(command) ? own("-c", "--", command) : inCmd(command, cwd);
  }
  if (name === "fish" && FISH.test(unquoted)) return own("-c", command);
  // As in sh, a pattern that matches nothing is passed on, and a variable is split into words.
  if (name === "zsh") return own("+o", "nomatch", "+o", "equals", "-o", "shwordsplit", "-c", "--", command);
  if (name === "bash") return own("-c", "--", command);
  return { program: shell && existsSync("/bin/bash") ? "/bin/bash" : "/bin/sh", args: ["-c", "--", command], cwd };
}

function inCmd(command: string, cwd: string): Invocation {
  const cmd = { program: process.env.ComSpec ?? "cmd.exe", verbatim: true };
  if (!cwd.startsWith("\\\\")) return { ...cmd, args: ["/d", "/s", "/c", `"${command}"`], cwd };
  // Started in a UNC path, cmd.exe moves to the Windows folder and runs the command there. `pushd` lends the path a
  // drive letter until `popd`. A variable between "!" is filled in after parsing, so no character in it is special.
  const check = '"!ComSpec!" /d /s /c "!TASK_CONTRACT_CHECK!"';
  const script = `pushd "!TASK_CONTRACT_FOLDER!" && (${check} & set "code=!errorlevel!" & popd & exit !code!)`;
  return {
    ...cmd,
    args: ["/d", "/v:on", "/s", "/c", `"${script}"`],
    cwd: process.env.SystemRoot ?? "C:\\Windows",
    env: { TASK_CONTRACT_FOLDER: cwd, TASK_CONTRACT_CHECK: command },
  };
}
