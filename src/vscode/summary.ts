import type { Controller } from "../controller/controller.ts";
import type { Bookmark } from "../store/bookmark.ts";
import type { TaskSummary } from "../task/summary.ts";

/** Reports each change to what the API shows. Streamed text is none, and another task is one even if it looks alike. */
export function watchSummary(
  controller: Controller,
  onChange: (summary: TaskSummary | undefined) => void,
  known?: Bookmark,
) {
  let reported = JSON.stringify({ id: known?.id, summary: known?.summary });
  return controller.onDidChange(() => {
    const summary = controller.summary();
    const state = JSON.stringify({ id: controller.open?.task.id, summary });
    if (state === reported) return;
    reported = state;
    onChange(summary);
  });
}
