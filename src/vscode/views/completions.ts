import { basename, join, posix } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { Completion } from "../../sidebar/protocol.ts";
import { foldersAbove } from "../../workspace/files/paths.ts";
import { type GitOffers, type GitSubject, gitOffers } from "../../workspace/history/attachments.ts";
import { listFiles } from "../../workspace/reading/reads.ts";
import type { Target } from "../../workspace/target.ts";
import { pathIn } from "../ports/buffers.ts";
import { gitLabel } from "./pointing.ts";

const SHOWN = 10;
/** A language server that is still starting must not hold up the files. */
const SYMBOLS_MS = 400;
/** Nor must git in a huge repository. Its offers then come with a later keystroke. */
const GIT_MS = 1500;

const fromEditor: Completion[] = [
  { label: "Selection", icon: "selection", pointer: "selection" },
  { label: "Active file", icon: "file", pointer: "file" },
  { label: "Problems", icon: "warning", pointer: "problems" },
  { label: "Terminal output", icon: "terminal", pointer: "terminal" },
];

/** What `@` offers in these folders: only what the model may read. The files are listed once, at the first query. */
export function completer(targets: Target[]): (query: string) => Promise<Completion[]> {
  const listing = Promise.all(
    targets.map(async (target) => {
      const files = await listFiles(target);
      const folders = [...new Set(files.flatMap(foldersAbove))].map((folder) => `${folder}/`);
      return { root: target.root, files: new Set(files), paths: [...files, ...folders] };
    }),
  );
  const repositories = targets.map((target) => gitOffers(target).catch(() => undefined));
  const patience = sleep(GIT_MS, undefined);
  return async (query) => {
    const typed = query.toLowerCase().replaceAll("\\", "/");
    const asking =
      /^[\w$]{2,}$/.test(query) &&
      vscode.commands
        .executeCommand<vscode.SymbolInformation[]>("vscode.executeWorkspaceSymbolProvider", query)
        .then(undefined, () => []);
    const [listed, symbols] = await Promise.all([listing, Promise.race([asking, sleep(SYMBOLS_MS)])]);
    const rank = (path: string) => (posix.basename(path).toLowerCase().startsWith(typed) ? 0 : 1000) + path.length;
    const paths = listed
      .flatMap(({ root, paths }) =>
        paths.filter((path) => path.toLowerCase().includes(typed)).map((path) => ({ root, path, rank: rank(path) })),
      )
      .sort((one, other) => one.rank - other.rank)
      .slice(0, SHOWN)
      .map(({ root, path }) => ({
        label: path,
        detail: targets.length > 1 ? basename(root) : undefined,
        icon: path.endsWith("/") ? "folder" : "file",
        pointer: { uri: `${vscode.Uri.file(join(root, path))}` },
      }));
    const named = (symbols || []).slice(0, 100).flatMap(({ name, location: { uri, range } }) =>
      listed.flatMap(({ root, files }): Completion[] => {
        const path = pathIn(root, uri.fsPath) ?? "";
        const label = name.replace(/\(\)$/, "");
        const pointer = { name: `${label} in ${path}`, path: join(root, path) };
        const lines: [number, number] = [range.start.line + 1, range.end.line + 1];
        return files.has(path) ? [{ label, detail: path, icon: "symbol-method", pointer: { ...pointer, lines } }] : [];
      }),
    );
    const offers = await Promise.all(repositories.map((repository) => Promise.race([repository, patience])));
    const fromGit = targets.map(({ root }, at) => gitCompletions(root, offers[at], typed, targets.length > 1));
    const special = [...fromEditor, ...fromGit.flatMap(({ work }) => work)].filter(({ label }) =>
      label
        .toLowerCase()
        .split(" ")
        .some((word) => word.startsWith(typed)),
    );
    const commits = fromGit.flatMap(({ commits }) => commits);
    const forCommits = Math.min(commits.length, 2);
    const forPaths = Math.max(0, SHOWN - special.length - Math.min(named.length, 4) - forCommits);
    const others = [...special, ...paths.slice(0, forPaths), ...named].slice(0, SHOWN - forCommits);
    return [...others, ...commits].slice(0, SHOWN);
  };
}

function gitCompletions(root: string, offers: GitOffers | undefined, typed: string, namesFolder: boolean) {
  if (!offers) return { work: [], commits: [] };
  const row = (git: GitSubject, icon: string, detail?: string): Completion => ({
    label: gitLabel(git),
    detail: [namesFolder && basename(root), detail].filter(Boolean).join(" · ") || undefined,
    icon,
    pointer: { root, git },
  });
  const { base } = offers;
  const isWanted = ({ id, subject }: GitOffers["commits"][number]) =>
    "commits".startsWith(typed) || id.startsWith(typed) || subject.toLowerCase().includes(typed);
  // One or two letters are in nearly every subject. A bare `@` has the last commit, to show that commits are offered.
  const commits = typed.length < 3 ? offers.commits.slice(0, typed ? 0 : 1) : offers.commits.filter(isWanted);
  return {
    work: [row("uncommitted", "diff"), ...(base ? [row("branch", "git-branch", `against ${base.name}`)] : [])],
    commits: commits.slice(0, SHOWN).map(({ id, subject }) => row({ commit: id }, "git-commit", subject)),
  };
}
