import { join, posix, sep } from "node:path";
import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import { waitingDrafts, watchedWrites } from "../../task/drafts.ts";
import { openWrites } from "../../task/jobs.ts";
import { isFinished, underReview } from "../../task/state.ts";
import { stampAt } from "../../workspace/files/snapshot.ts";
import { gitFolderOf, workTreeOf } from "../../workspace/git/repository.ts";
import { surroundingsOf } from "../../workspace/reading/ignore-rules.ts";
import { schemes } from "../tabs/text-files.ts";
import { fileUri } from "./buffers.ts";

/** Watchers drop events, and see nothing that another window does to a task. */
const pollMs = 2000;
/** A step's own watcher takes a moment to start, and a write must settle the step within a second all the same. */
const stepPollMs = 500;

/** Tells the controller when to look at the disk. It decides by hash, so a needless hint costs only time. */
export function watchTarget(controller: Controller): vscode.Disposable {
  const lookSoon = throttled(30, () => controller.look());
  const lookAround = throttled(500, () => controller.look(true));
  const openTask = () =>
    controller.open?.task.commit || controller.open?.task.abandoned ? undefined : controller.open?.task;
  const isStepOpen = () =>
    controller.all.some((open) => (open === controller.open || open.isRunning) && watchedWrites(open.task).length > 0);
  let gitStamp = "";
  let watchers: vscode.Disposable[] = [];

  function watch(base: vscode.Uri, glob: string, hint: () => void): vscode.Disposable {
    const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(base, glob));
    const onEvent = ({ fsPath }: vscode.Uri) => fsPath.split(sep).includes(".git") || hint();
    for (const event of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete]) event(onEvent);
    return watcher;
  }

  function watched() {
    const task = openTask();
    // Tasks that are off screen go out of date too.
    const { root } = task ?? controller.all.find((open) => !isFinished(open.task))?.task ?? {};
    return { root, path: task && ((openWrites(task)[0] ?? waitingDrafts(task)[0])?.path ?? underReview(task)) };
  }

  function follow({ root, path }: ReturnType<typeof watched>): void {
    const earlier = watchers;
    watchers = root ? [watch(fileUri(root, ""), "**", lookAround)] : [];
    // A recursive watcher obeys `files.watcherExclude`, and a file's own name would be read as a glob.
    if (root && path) watchers.push(watch(fileUri(root, posix.dirname(path)), "*", lookSoon));
    for (const watcher of earlier) watcher.dispose();
    if (root) watchRepository(watchers).catch(String);
  }

  /** A result is about the whole repository, also when only one of its folders is open. */
  async function watchRepository(group: vscode.Disposable[]): Promise<void> {
    const target = controller.all.find(({ task }) => task.root === watched().root)?.target;
    const up = target && (await surroundingsOf(target)).prefix?.replace(/[^/]+/g, "..");
    if (up && group === watchers) group.push(watch(fileUri(target.root, up), "**", lookAround));
  }

  const poll = setInterval(() => {
    const task = openTask();
    if (!task) return;
    if (!isFinished(task) && vscode.window.state.focused) lookSoon();
    void gitStampOf(task.root).then((stamp) => {
      if (stamp !== gitStamp) lookAround();
      gitStamp = stamp;
    }, String);
  }, pollMs);
  const stepPoll = setInterval(() => isStepOpen() && lookSoon(), stepPollMs);
  return vscode.Disposable.from(
    controller.watch(watched, follow),
    vscode.workspace.onDidChangeWorkspaceFolders(lookAround),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && controller.all.length && lookAround()),
    vscode.workspace.onDidChangeTextDocument(({ document }) => document.uri.scheme === schemes.proposal && lookSoon()),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === schemes.proposal && lookSoon()),
    vscode.languages.onDidChangeDiagnostics(() => openTask() && controller.open?.live.problemsBefore && lookSoon()),
    {
      dispose() {
        clearInterval(poll);
        clearInterval(stepPoll);
        follow({ root: undefined, path: undefined });
      },
    },
  );
}

/** The editor's watcher skips git's folder, and a commit changes nothing else. */
async function gitStampOf(root: string): Promise<string> {
  const workTree = await workTreeOf(root);
  const folder = workTree && (await gitFolderOf(workTree));
  return folder ? ["index", "logs/HEAD"].map((name) => stampAt(join(folder, name))).join() : "";
}

function throttled(delayMs: number, job: () => unknown): () => void {
  let timer: NodeJS.Timeout | undefined;
  return () => {
    if (timer) return;
    timer = setTimeout(() => {
      timer = undefined;
      job();
    }, delayMs);
  };
}
