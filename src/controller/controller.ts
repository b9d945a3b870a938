import pLimit from "p-limit";
import { messageOf } from "../errors.ts";
import type { Intent } from "../task/intents.ts";
import { isBusy, openJob, stepOf } from "../task/jobs.ts";
import { noticeOf } from "../task/notice.ts";
import { Refusal, type Remedy } from "../task/refusal.ts";
import { isFinished } from "../task/state.ts";
import { summarize, type TaskSummary } from "../task/summary.ts";
import { sweepCopies } from "../workspace/rehearsal/copy/cache.ts";
import { sweepStages } from "../workspace/rehearsal/scratch.ts";
import { handle } from "./handle.ts";
import type { Started } from "./jobs/run-job.ts";
import { seenOf, stillHolds } from "./open/clicks.ts";
import { lookAround } from "./open/look-around.ts";
import type { OpenTask } from "./open/open-task.ts";
import { elsewhereNotice, OpenTasks } from "./open/open-tasks.ts";
import { newProblems } from "./open/problems.ts";
import type { Ports } from "./ports.ts";
import { pursue } from "./pursue.ts";

export interface Notice {
  text: string;
  remedy?: Remedy;
}

/** One queue for intents, looks at the disk, and the results of jobs. It never waits for a model. */
export class Controller {
  /** Resolves once the task that was on screen last is back and settled. */
  readonly ready: Promise<unknown>;
  /** Resolves once every other unfinished task is open too. */
  readonly allOpen: Promise<unknown>;
  /** In mid-turn the state can lie between two records, as between two checks. Every turn ends by publishing. */
  isInTurn = false;
  private readonly ports: Ports;
  private readonly tasks: OpenTasks;
  private readonly listeners = new Set<() => void>();
  private readonly inTurn = pLimit(1);
  /** By the id of its task. A refusal stays on screen until that task moves on. */
  private readonly refusals = new Map<string | undefined, Notice & { epoch?: number }>();
  private lastClick?: string;
  /** The task of this turn, if it was busy when the turn began. It counts as busy until the turn is over. */
  private wasBusy?: OpenTask;
  private disposed = false;

  constructor(ports: Ports) {
    this.ports = ports;
    this.tasks = new OpenTasks(ports, {
      publish: () => this.isInTurn || this.publish(),
      later: async (open, work, how) => {
        const { id } = open.task;
        await this.turn(id, async () => {
          // A finished task has let go of the lock, and may yet turn out to be committed.
          const toWrite = this.tasks.get(id) === open && open.task.acceptance !== undefined;
          // A job must end even if the disk cannot be read.
          await this.tasks.refresh(id, { toWrite, ...how }).catch(ports.log);
          if (!this.tasks.isWritable(open)) return;
          await work().catch((error) => {
            open.live.goal = undefined;
            throw error;
          });
          if (how?.readsDisk !== false) await pursue(open, ports);
        });
      },
    });
    void sweepStages().then(sweepCopies).catch(ports.log);
    this.ready = this.turn(undefined, async () => {
      await this.tasks.restore();
      await this.tasks.refresh(undefined);
    });
    this.allOpen = this.turn(undefined, () => this.tasks.openUnfinished());
  }

  /**
   * Resolves once the intent is recorded, or to why it was refused.
   * `seen` is the value of `this.seen` that was on screen, or its start, and an intent about anything else is refused.
   */
  async dispatch(intent: Intent, seen?: string): Promise<Notice | undefined> {
    const { tasks } = this;
    let started: Started | undefined;
    const refusal = await this.turn(intent.task, async () => {
      await tasks.refresh(intent.task, { toWrite: true, takeOver: intent.type === "takeOver" }).catch((error) => {
        // A task that no longer opens must not stand in the way of leaving it.
        if (!["new", "importContract", "reopen", "delete"].includes(intent.type)) throw error;
      });
      if (seen !== undefined) this.requireSeen(intent, seen);
      for (const id of [undefined, tasks.get(intent.task)?.task.id]) this.refusals.delete(id);
      started = await handle(tasks, this.ports, intent);
      const open = tasks.get(intent.task);
      // A file may have been waiting for its turn at review.
      if (open && tasks.isWritable(open)) await open.settle(false);
    });
    // A step for Cline's own extension is on the clipboard when its command resolves.
    if (tasks.all.some(({ task }) => stepOf(task, started?.job)?.route === "manual")) await started?.done;
    return refusal;
  }

  /** A hint that something may have changed. `everywhere` also looks outside the contract, and at the other tasks. */
  async look(everywhere = false): Promise<void> {
    await this.turn(undefined, async () => {
      await this.tasks.refresh(undefined);
      if (everywhere) await this.tasks.openUnfinished();
      for (const open of this.tasks.all)
        if (open !== this.open && (everywhere || open.isRunning)) await this.follow(open);
    });
    if (everywhere) await Promise.all([this.open && lookAround(this.open, this.ports), this.lookAtOthers(this.open)]);
  }

  /** The task on screen. */
  get open(): OpenTask | undefined {
    return this.tasks.get();
  }

  get all(): OpenTask[] {
    return this.tasks.all;
  }

  get seen(): string {
    return seenOf(this.open);
  }

  get notice(): Notice | undefined {
    return this.noticeFor(this.open);
  }

  summary(open = this.open): TaskSummary | undefined {
    const pause = open?.live.questions.find(({ kind }) => kind === "spending")?.title;
    const summary = open && summarize(open.task, open.disk, pause ?? this.noticeFor(open)?.text, open.live.goal);
    return summary && { ...summary, busy: summary.busy || (this.isInTurn && this.wasBusy === open) };
  }

  /** The unfinished tasks, oldest first. */
  summaries(): TaskSummary[] {
    const unfinished = this.all.filter(({ task }) => !isFinished(task));
    return unfinished.flatMap((open) => this.summary(open) ?? []).sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  onDidChange(listener: () => void): { dispose(): void } {
    this.listeners.add(listener);
    return { dispose: () => void this.listeners.delete(listener) };
  }

  /** Calls `act` now, and whenever what `select` gives is different as JSON. */
  watch<T>(select: (open: OpenTask | undefined) => T, act: (selected: T) => void): { dispose(): void } {
    let last: string | undefined;
    const update = () => {
      const selected = select(this.open);
      const key = JSON.stringify([selected]);
      if (key === last) return;
      last = key;
      act(selected);
    };
    update();
    return this.onDidChange(update);
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    await this.inTurn(() => this.tasks.close());
  }

  private noticeFor(open: OpenTask | undefined): Notice | undefined {
    if (open && this.tasks.isElsewhere(open)) return { text: elsewhereNotice, remedy: "takeOver" };
    const refusal = this.refusals.get(open?.task.id);
    if (refusal && refusal.epoch === open?.task.epoch) return refusal;
    const unwritten = open?.journal.unwritten;
    const unsaved = unwritten && `${unwritten.cause} Until then, a reload would lose the task's last steps.`;
    const text = [noticeOf(open?.task), unsaved].filter(Boolean).join("\n");
    return text ? { text } : undefined;
  }

  private requireSeen(intent: Intent, seen: string): void {
    const [click, earlier] = [JSON.stringify([intent, seen]), this.lastClick];
    this.lastClick = click;
    const open = this.tasks.get(intent.task);
    if (stillHolds(open, intent, seen)) return;
    const text = ["The task changed just before that click, so nothing was done.", noticeOf(open?.task)]
      .filter(Boolean)
      .join(" ");
    throw click === earlier ? new Repeated(text) : new Refusal(text);
  }

  /** `id` names the task that the turn is about, by default the one on screen. */
  private turn(id: string | undefined, work: () => Promise<void>): Promise<Notice | undefined> {
    const { tasks, ports } = this;
    return this.inTurn(async () => {
      if (this.disposed) return { text: "The window is closing." };
      const before = tasks.get(id)?.task;
      this.isInTurn = true;
      this.wasBusy = before && isBusy(before) ? tasks.get(id) : undefined;
      const notice = await work().then(
        () => undefined,
        (error) => this.refused(tasks.get(id) ?? this.open, error),
      );
      const open = tasks.get(id);
      const hasWritten = open?.task.id === before?.id && open?.task.changes !== before?.changes;
      for (const other of open && hasWritten ? tasks.othersThan(open) : []) await this.follow(other);
      await tasks.rest().catch(ports.log);
      this.isInTurn = false;
      if (open) open.live.problems = newProblems(open.task, open.live, ports.editor);
      const hasMoved = open && (open.task.id !== before?.id || open.task.epoch !== before.epoch);
      // A session changes no file, and its end brings a look. Starting git now would only hold up its request.
      if (hasMoved && !openJob(open.task, "session")) void lookAround(open, ports);
      if (hasWritten) void this.lookAtOthers(open);
      this.publish();
      return notice;
    });
  }

  /** A task that only waits off screen records nothing. What has become of its files is settled when it is opened. */
  private async follow(open: OpenTask): Promise<void> {
    const isActive = this.tasks.isWritable(open) && (open === this.open || open.isRunning);
    await (isActive ? open.settle(false) : open.readDisk()).catch(this.ports.log);
  }

  /** The other tasks' results go stale too. One that already is stale is compared again when its task is opened. */
  private async lookAtOthers(except: OpenTask | undefined): Promise<void> {
    for (const open of this.all) {
      if (open === except || (open !== this.open && !Object.values(open.disk.drift).some(({ length }) => !length)))
        continue;
      await open.readProject();
      open.publish();
    }
  }

  private refused(open: OpenTask | undefined, error: unknown): Notice {
    const notice = { text: messageOf(error), remedy: error instanceof Refusal ? error.remedy : undefined };
    this.ports.log(error instanceof Error && !(error instanceof Refusal) ? `${error.stack}` : notice.text);
    if (!(error instanceof Repeated)) this.refusals.set(open?.task.id, { ...notice, epoch: open?.task.epoch });
    return notice;
  }

  private publish(): void {
    for (const listener of this.listeners) listener();
  }
}

/** The second half of a double click, which needs no explanation. */
class Repeated extends Refusal {}
