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
const QUOTED = /"[^"]*"|'[^']*'/g;

/** By itself PowerShell would report any failure as 1. */
const PASS_EXIT_CODE = "\nif (!$?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }";

/**
 * Checks are mostly written for sh or cmd.exe, whatever shell the developer types in: Windows PowerShell has no `&&`,
 * and fish cannot `source` a script for sh. So a shell with another grammar gets the commands that are written in it.
 */
export function invocationOf(command: string, cwd: string, shell = "", platform = process.platform): Invocation {
  const name = win32.basename(shell.toLowerCase(), ".exe");
  const isWindows = platform === "win32";
  const unquoted = command.replace(QUOTED, '""');
  const own = (...args: string[]) => ({ program: shell, args, cwd });

  if (/^(pwsh|powershell)/.test(name) && (POWERSHELL.test(unquoted) || (isWindows && unquoted.includes("; ")))) {
    const script = (isWindows ? preferCmdFiles(unquoted) : "") + command + PASS_EXIT_CODE;
    return own("-NoProfile", "-NonInteractive", "-Command", script);
  }
  if (isWindows) {
    // The bash.exe in System32 starts WSL, which has other paths and programs.
    const isGitBash = name === "bash" && !/\\(system32|sysnative)\\/i.test(shell);
    return isGitBash && !isForCmd(command, unquoted) ? own("-c", "--", command) : inCmd(withBackslashes(command), cwd);
  }
  if (name === "fish" && FISH.test(unquoted)) return own("-c", command);
  // As in sh, a pattern that matches nothing is passed on, and a variable is split into words.
  if (name === "zsh") return own("+o", "nomatch", "+o", "equals", "-o", "shwordsplit", "-c", "--", command);
  if (name === "bash") return own("-c", "--", command);
  return { program: shell && existsSync("/bin/bash") ? "/bin/bash" : "/bin/sh", args: ["-c", "--", command], cwd };
}

/**
 * npm installs each program as both `name.ps1` and `name.cmd`. PowerShell takes the first, which its default execution
 * policy then refuses to run. The policy is the developer's, so the check is pointed at the second.
 */
function preferCmdFiles(unquoted: string): string {
  const names = new Set(unquoted.match(/(?<=(?:^|[;&|({\n])\s*)[a-z][\w-]*(?=[\s;|)}]|$)/gi));
  if (!names.size) return "";
  const hasCmd = "(Get-Command ($_program + '.cmd') -CommandType Application -ErrorAction Ignore)";
  const takesScript = "(Get-Command $_program -ErrorAction Ignore).CommandType -eq 'ExternalScript'";
  const list = [...names].map((name) => `'${name}'`).join(", ");
  return `foreach ($_program in ${list}) { if (${hasCmd} -and ${takesScript}) { Set-Alias $_program ($_program + '.cmd') } }\n`;
}

/** Bash keeps a backslash that is in quotes, and cmd.exe has no single quotes. `%Y%m` is a format, not a variable. */
function isForCmd(command: string, unquoted: string): boolean {
  const outsideSingleQuotes = command.replace(QUOTED, (quoted) => (quoted.startsWith("'") ? "''" : quoted));
  return /[\w.:]\\\w/.test(unquoted) || /%\w{2,}%|(^|& *)set +"?\w+=/i.test(outsideSingleQuotes);
}

/** In a program's path, such as `./gradlew`, cmd.exe takes a slash for the start of a switch, as in `dir/s`. */
function withBackslashes(command: string): string {
  const quotedOrProgram = /"[^"]*"|\^.|((?:^|[&|])\s*)(?!\w+(?:\/\w)+(?:\s|$))([\w.-]+(?:\/[\w.@-]+)+)/g;
  return command.replace(quotedOrProgram, (all, before?: string, path?: string) =>
    path ? before + path.replaceAll("/", "\\") : all,
  );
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
