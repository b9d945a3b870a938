import { basename } from "node:path";
import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import type { Ports } from "../../controller/ports.ts";
import { messageOf } from "../../errors.ts";
import {
  type Continued,
  type FromWebview,
  fromWebview,
  type StartView,
  type ToWebview,
  type View,
} from "../../sidebar/protocol.ts";
import type { Habits } from "../../sidebar/view/facts.ts";
import { unsavedWarning } from "../../sidebar/view/next-write.ts";
import { afterRefusal } from "../../sidebar/view/refused.ts";
import { noticeView, taskView } from "../../sidebar/view/task-view.ts";
import { noticeOf } from "../../task/notice.ts";
import { isFinished } from "../../task/state.ts";
import { listOperations } from "../../workspace/programs/runner.ts";
import { warn } from "../messages.ts";
import { onDidLearnRemoteHost } from "../models/remote-hosts.ts";
import { modelLabel } from "../models/settings.ts";
import { unsavedIn } from "../ports/buffers.ts";
import { textBoxes } from "./boxes.ts";
import { citedPaths } from "./cited-files.ts";
import { clickHandler } from "./clicks.ts";
import { factsOf } from "./facts.ts";
import { sidebarFocus, sidebarId } from "./focus.ts";
import { page } from "./page.ts";
import { followTerminals } from "./pointing.ts";
import { warmer } from "./warming.ts";

type Compose = Extract<ToWebview, { type: "compose" }>;

/** Sends the whole view on every change, and passes clicks on. The webview holds nothing but half-typed text. */
export class Sidebar implements vscode.WebviewViewProvider {
  readonly boxes: ReturnType<typeof textBoxes>;
  readonly context: vscode.ExtensionContext;
  private readonly controller: Controller;
  private readonly ports: Ports;
  private readonly warm: ReturnType<typeof warmer>;
  private readonly clicks: ReturnType<typeof clickHandler>;
  private view?: vscode.WebviewView;
  private isListening = false;
  private timer?: NodeJS.Timeout;
  private start: Pick<StartView, "folders" | "operations"> = { folders: [] };
  /** The id of the task that the request form is shown over. */
  private composingOver?: string;
  /** Texts for the request form, which wait until the webview listens. */
  private readonly prefills: Compose[] = [];
  private badge?: vscode.ViewBadge;
  private sent = "";

  constructor(context: vscode.ExtensionContext, controller: Controller, ports: Ports) {
    this.context = context;
    this.controller = controller;
    this.ports = ports;
    this.warm = warmer(ports);
    this.boxes = textBoxes(ports, context.workspaceState, (message) => this.post(message));
    this.clicks = clickHandler(controller, context.globalState, this);
  }

  register(): vscode.Disposable {
    const reload = () => this.reload().catch(this.ports.log);
    return vscode.Disposable.from(
      vscode.window.registerWebviewViewProvider(sidebarId, this),
      followTerminals(),
      this.clicks,
      this.controller.onDidChange(() => this.update()),
      vscode.workspace.onDidChangeWorkspaceFolders(reload),
      vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("taskContract") && reload()),
      vscode.workspace.onDidChangeConfiguration(
        (change) => change.affectsConfiguration("taskContract.rehearsal") && this.controller.look(true),
      ),
      onDidLearnRemoteHost(() => this.update()),
      vscode.window.onDidChangeWindowState(() => this.update()),
      // A tab changes when its document becomes dirty or is saved.
      vscode.window.tabGroups.onDidChangeTabs(() => this.update()),
    );
  }

  /** Whether this notice is in sight, so that it needs no notification. */
  isShowing(notice: string): boolean {
    return this.isListening && this.current().notice?.text === notice;
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const dist = vscode.Uri.joinPath(this.context.extensionUri, "dist");
    this.view = view;
    view.badge = this.badge;
    view.webview.options = { enableScripts: true, localResourceRoots: [dist] };
    view.webview.html = page(view.webview, dist);
    view.webview.onDidReceiveMessage((message) => {
      const parsed = fromWebview.safeParse(message);
      if (!parsed.success) return this.ports.log(`The sidebar sent an unknown message: ${parsed.error.message}`);
      this.receive(parsed.data).catch((error) => warn(messageOf(error)));
    });
    view.onDidChangeVisibility(() => {
      this.isListening &&= view.visible;
      if (!view.visible) sidebarFocus.report(false);
    });
    view.onDidDispose(() => {
      this.view = undefined;
      this.isListening = false;
      sidebarFocus.report(false);
    });
  }

  /** Streamed text changes the view many times a second, so changes are sent in batches. */
  private update(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.send();
    }, 16);
  }

  /** Reads again what the request form offers: the folders, and the runner's operations. */
  private async reload(): Promise<void> {
    if (!this.view) return;
    // A faulty runner setting is reported when a task is started with it.
    const [roots, runner] = await Promise.all([this.ports.folders(), this.ports.runner().catch(() => [])]);
    const folders = roots.map((root) => ({ root, name: basename(root) }));
    this.start = { folders, operations: runner && (this.start.operations ?? ["task"]) };
    this.send();
    if (!runner) return;
    // A runner that cannot list its operations will say why when it is asked for an envelope.
    void listOperations(runner, AbortSignal.timeout(20_000)).then((operations) => {
      this.start.operations &&= operations.map(({ id }) => id);
      this.update();
    }, this.ports.log);
  }

  async compose(text = "", folder?: string, continued?: Continued): Promise<void> {
    this.composingOver = this.controller.open?.task.id;
    this.prefills.push({ type: "compose", text, folder, continued });
    await sidebarFocus.take();
    this.send();
  }

  backToTask(): void {
    this.composingOver = undefined;
    this.update();
  }

  async pressPrimary(): Promise<void> {
    if (this.isListening) this.post({ type: "pressPrimary" });
    else await sidebarFocus.take();
  }

  setBadge(badge: vscode.ViewBadge | undefined): void {
    // The editor goes on showing a badge that is set to undefined.
    this.badge = badge ?? { value: 0, tooltip: "" };
    if (this.view) this.view.badge = this.badge;
  }

  private async receive(message: FromWebview): Promise<void> {
    if (message.type === "ready") {
      this.sent = "";
      await this.reload();
      this.isListening = true;
      this.boxes.show();
      return this.send();
    }
    if (message.type === "focus") return sidebarFocus.report(message.has, message.isTyping);
    const { task, target } = this.controller.open ?? {};
    if (message.type === "findCited")
      return target && this.post({ type: "cited", paths: await citedPaths(target, message.leads) });
    if (message.type === "complete")
      return this.boxes.complete(message.query, task?.id === this.composingOver ? undefined : task?.root);
    if (message.type === "attach") return this.boxes.attach(message.box, message.pointer);
    if (message.type === "detach") return this.boxes.detach(message.box, message.name);
    return this.clicks.handle(message);
  }

  clear(box: string): void {
    this.post({ type: "stored", box });
    this.boxes.detach(box);
  }

  send(): void {
    if (!this.isListening || this.controller.isInTurn) return;
    const view = this.current();
    const text = JSON.stringify(view);
    const isNews = text !== this.sent;
    if (isNews) this.post({ type: "view", view });
    this.sent = text;
    for (const prefill of this.prefills.splice(0)) this.post(prefill);
    const task = this.controller.open?.task;
    const needsModel = view.screen === "start" || (task && !isFinished(task) && task.steps.at(-1)?.route !== "manual");
    // The watcher's poll also comes through here, and must not keep the worker of an unattended window alive.
    if (needsModel && modelLabel() && (isNews || vscode.window.state.active)) this.warm(task);
  }

  private current(): View {
    const { open, notice, seen } = this.controller;
    if (open && open.task.id !== this.composingOver) {
      const facts = { ...factsOf(open), habits: this.context.globalState.get<Habits>("habits") };
      const isMended = notice?.remedy === "save" && !facts.unsaved.length;
      const view = taskView(facts, seen, isMended ? undefined : noticeView(notice, open.task));
      return { ...view, next: afterRefusal(view.next, this.clicks.refused()) };
    }
    const isAboutTask = notice?.text === noticeOf(open?.task);
    return {
      screen: "start",
      ...this.start,
      model: modelLabel(),
      warning: unsavedWarning({ unsaved: this.start.folders.flatMap(({ root }) => unsavedIn(root)) }),
      canGoBack: open !== undefined,
      notice: isAboutTask ? undefined : noticeView(notice),
    };
  }

  private post(message: ToWebview): void {
    void this.view?.webview.postMessage(message);
  }
}
