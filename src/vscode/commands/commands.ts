import * as vscode from "vscode";
import * as z from "zod";
import type { Controller, Notice } from "../../controller/controller.ts";
import { sharedRecord } from "../../controller/finish/record.ts";
import type { Ports } from "../../controller/ports.ts";
import { messageOf } from "../../errors.ts";
import { requestBox } from "../../sidebar/protocol.ts";
import { taskId } from "../../store/tasks.ts";
import { waitingDrafts } from "../../task/drafts.ts";
import type { Intent } from "../../task/intents.ts";
import { Refusal, refuse } from "../../task/refusal.ts";
import { readEnvelope } from "../../tcaf/envelope.ts";
import { sizeInWords } from "../../text/lines.ts";
import { removeCopies } from "../../workspace/rehearsal/copy/cache.ts";
import { taskDiff } from "../diffs/diffs.ts";
import { warn, withoutIcons, withoutLinks } from "../messages.ts";
import { chooseModel, setKey, setMcpSecret, testConnection } from "../models/picker.ts";
import { modelLabel } from "../models/settings.ts";
import { placeOf } from "../ports/buffers.ts";
import { editContract } from "../tabs/contract.ts";
import { draftAt } from "../tabs/draft-uris.ts";
import { schemes } from "../tabs/text-files.ts";
import { showContractPage } from "../views/contract-page.ts";
import { sidebarFocus } from "../views/focus.ts";
import { allTasks, describePast } from "../views/history.ts";
import type { Sidebar } from "../views/sidebar.ts";
import { currentTask } from "./gestures.ts";
import { fromFile, fromProblem, fromSelection, type Request } from "./requests.ts";
import { path, pathInTask, reviewCommands, uri } from "./reviewing.ts";

interface Parts {
  context: vscode.ExtensionContext;
  controller: Controller;
  ports: Ports;
  sidebar: Sidebar;
  onHistory(): void;
  channel: vscode.LogOutputChannel;
}

/** Every command runs inside the one error handler. One that does not apply says why, and resolves. */
export function registerCommands(parts: Parts): vscode.Disposable {
  const register = ([name, command]: [string, Command]) =>
    vscode.commands.registerCommand(`taskContract.${name}`, async (first, second) => {
      try {
        await command(first ?? undefined, second);
      } catch (error) {
        if (error instanceof vscode.CancellationError) throw error;
        if (error instanceof z.ZodError)
          return warn(`taskContract.${name} got a wrong argument. ${z.prettifyError(error)}`);
        if (!(error instanceof Refusal)) parts.channel.error(error instanceof Error ? error : `${error}`);
        warn(messageOf(error));
      }
    });
  return vscode.Disposable.from(...Object.entries<Command>(commands(parts)).map(register));
}

type Command = (first: unknown, second: unknown) => unknown;

const text = z.string();
const folder = path
  .transform((given) => vscode.workspace.workspaceFolders?.find(({ name }) => name === given)?.uri.fsPath ?? given)
  .optional();
const attached = z
  .array(path.transform((given) => ({ name: vscode.workspace.asRelativePath(given, false), path: given })))
  .optional();
const stored = z.object({ root: text.optional(), id: taskId.optional() });

function commands({ context, controller, ports, sidebar, onHistory, channel }: Parts) {
  function tell(refusal: Notice | undefined): void {
    if (refusal && !sidebar.isShowing(refusal.text)) warn(refusal.text);
  }
  const send = async (intent: Intent) => tell(await controller.dispatch(intent));
  const compose = (request: Request) => sidebar.compose(request.text, request.folder);
  const ask = (prompt: string) => vscode.window.showInputBox({ prompt, ignoreFocusOut: true });
  /** A button in a diff's title bar passes the draft that it is above. */
  const onScreen = (argument: unknown) =>
    argument instanceof vscode.Uri && argument.scheme === schemes.proposal
      ? (draftAt(argument)?.draft.step ?? refuse("That draft is no longer waiting."))
      : undefined;
  const review = reviewCommands(controller, tell);
  const plain = (argument: unknown) => (argument instanceof vscode.Uri ? undefined : argument);

  async function choose(argument: unknown, placeHolder: string) {
    const { root, id } = stored.parse(argument ?? {});
    if (id !== undefined) return { root, id };
    const items = (await allTasks(ports.storage)).map((task) => ({
      ...task,
      label: withoutIcons(task.title),
      description: describePast(task),
    }));
    return vscode.window.showQuickPick(items.length ? items : refuse("There are no stored tasks."), { placeHolder });
  }

  async function copy(record: string): Promise<void> {
    await ports.editor.copy(record);
    vscode.window.setStatusBarMessage("$(check) The record is on the clipboard", 4000);
  }

  return {
    new: (argument) =>
      plain(argument) === undefined
        ? sidebar.compose()
        : send({
            type: "new",
            ...z.object({ request: text, folder, operation: text.optional(), attach: attached }).parse(argument),
          }),
    async addToRequest(clicked, selected) {
      const given = z.array(uri).safeParse(selected).data ?? [uri.optional().parse(clicked)];
      await Promise.all(given.map((each) => sidebar.boxes.attach(requestBox, each ? { uri: `${each}` } : "file")));
      await sidebar.compose("", given[0] && placeOf(given[0]).folder);
    },
    newFromSelection: async () => compose(await fromSelection(ports.target)),
    async newFromProblem(file, range) {
      const isGiven = file instanceof vscode.Uri && range instanceof vscode.Range;
      await compose(await (isGiven ? fromProblem(ports.target, file, range) : fromProblem(ports.target)));
    },
    async newFromFile(argument) {
      const request = await fromFile(uri.optional().parse(argument));
      if (!request) return;
      // The request box would even out an envelope's line endings.
      if (!readEnvelope(request.text)) return compose(request);
      await send({ type: "new", request: request.text, route: modelLabel() ? "session" : "manual" });
    },
    async importContract(argument) {
      const given = plain(argument) ?? (await fromFile(uri.optional().parse(argument)));
      if (given) await send({ type: "importContract", ...z.object({ text, folder }).parse(given) });
    },
    async reply(argument) {
      const given = argument
        ? z.object({ text }).parse(argument).text
        : await ask("Your correction, answer or request");
      if (given !== undefined) await send({ type: "reply", text: given });
    },
    async pasteReply(argument) {
      const given = argument ? z.object({ text }).parse(argument).text : await vscode.env.clipboard.readText();
      await send({ type: "pasteReply", text: given });
    },
    editContract: () => editContract(controller.open?.task),
    showContract: () => showContractPage(controller),
    approve: () => send({ type: "approve" }),
    authorizeNext: () => send({ type: "authorize", route: "session" }),
    copyNextStep: () => send({ type: "copyNextStep" }),
    apply: (argument) => send({ type: "apply", step: onScreen(argument) }),
    applyAndContinue: (argument) => send({ type: "apply", step: onScreen(argument), goal: "writeNext" }),
    draftAll: () => send({ type: "draftAll" }),
    rehearse: () => send({ type: "rehearse" }),
    runExperiments: () => send({ type: "runExperiments" }),
    async removeCopies() {
      const title = "Removing the copies that rehearsals keep";
      const { removed, bytes, inUse } = await vscode.window.withProgress(
        { location: vscode.ProgressLocation.Notification, title },
        removeCopies,
      );
      const done = removed
        ? `Removed ${removed > 1 ? `${removed} copies` : "1 copy"}, with ${sizeInWords(bytes)}.`
        : "No copy was removed.";
      void vscode.window.showInformationMessage(inUse ? `${done} A copy that a rehearsal is using stays.` : done);
    },
    comment: review.comment,
    sendComments: () => send({ type: "sendComments" }),
    addressFinding: review.addressFinding,
    resolveThread: review.closeThread,
    deleteThread: review.closeThread,
    dropHunk: review.dropHunk,
    restoreHunk: review.restoreHunk,
    markRead: review.markRead,
    markUnread: review.markUnread,
    applyAll: () => send({ type: "applyAll" }),
    applyAndCommit: (argument) =>
      send({ type: "applyAndCommit", ...z.object({ message: text.optional() }).parse(argument ?? {}) }),
    async reject(argument) {
      const { step, proposal } = (controller.open && waitingDrafts(controller.open.task)[0]) ?? {};
      const given = z
        .object({ reason: text.default("") })
        .optional()
        .parse(plain(argument));
      const reason = given ? given.reason : proposal ? await ask("Why? The next attempt is told. (optional)") : "";
      if (reason !== undefined)
        await send({ type: "reject", reason, step: onScreen(argument) ?? (given ? undefined : step) });
    },
    keep: () => send({ type: "keep" }),
    undo(argument) {
      const given = z.object({ path: path.optional() }).parse(argument ?? {}).path;
      return send({ type: "undo", path: given && pathInTask(controller, given) });
    },
    stop: () => send({ type: "stop" }),
    runChecks: () => send({ type: "runChecks" }),
    fix: () => send({ type: "fix" }),
    validate: () => send({ type: "validate", route: "session" }),
    async accept(argument) {
      if (argument) return send({ type: "accept", ...z.object({ reason: text.optional() }).parse(argument) });
      const refusal = await controller.dispatch({ type: "accept" });
      if (refusal?.remedy !== "reason") return tell(refusal);
      // A script that calls this must not be kept waiting for a person.
      const { seen } = controller;
      void ask(refusal.text).then(
        async (reason) => reason && tell(await controller.dispatch({ type: "accept", reason }, seen)),
      );
    },
    commit: (argument) =>
      send({
        type: "commit",
        ...z.object({ message: text.optional(), everything: z.boolean().optional() }).parse(argument ?? {}),
      }),
    abandon: () => send({ type: "abandon" }),
    pressPrimary: () => sidebar.pressPrimary(),
    showTaskDiff: () => taskDiff(currentTask(controller)).show(),
    copyRecord: async () => copy(await sharedRecord(currentTask(controller), "markdown")),
    copyRecordJson: async () => copy(await sharedRecord(currentTask(controller), "json")),
    async openTask(argument) {
      const task = await choose(argument, "The task to open");
      if (!task) return;
      sidebar.backToTask();
      // Only History and the picker give a root. With the focus left there, the drafts would open without their threads.
      if (task.root !== undefined) await sidebarFocus.takeFromList();
      await send({ type: "reopen", root: task.root, id: task.id });
    },
    async deleteTask(argument) {
      const task = await choose(argument, "The task to delete");
      if (!task) return;
      const { title, root } =
        (await allTasks(ports.storage)).find(({ id }) => id === task.id) ??
        refuse("No open folder has a task with that id.");
      const detail = "Its record, stored content and transcripts go, and with them Undo. Your files stay as they are.";
      const question = withoutLinks(`Delete the task "${title}"?`);
      if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, "Delete"))) return;
      await send({ type: "delete", root, id: task.id });
      onHistory();
    },
    chooseModel: () => chooseModel(context, ports.agent),
    setKey: () => setKey(context),
    testConnection: () => testConnection(context, ports.agent),
    setMcpSecret: () => setMcpSecret(context),
    showLog: () => channel.show(),
  } satisfies Record<string, Command>;
}
