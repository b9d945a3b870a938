import { noticeView, taskView } from "../../src/sidebar/view/task-view.ts";

/** What the sidebar shows for a headless window, as data. */
export function screenOf({ controller, rehearsal }, facts) {
  const { task, disk, live } = controller.open;
  const view = taskView(
    {
      task,
      disk,
      live,
      model: "scripted",
      unsaved: [],
      rehearsal: rehearsal?.mode && { rounds: 3, ...rehearsal },
      ...facts,
    },
    controller.seen,
    noticeView(controller.notice, task),
  );
  const { primary, secondary, links = [], actions } = view.next;
  const inSections = view.sections.flatMap(({ actions = [], rows = [] }) => [
    ...actions,
    ...rows.flatMap((row) => row.actions ?? []),
  ]);
  return {
    ...view,
    section: (title) => view.sections.find((section) => section.title === title),
    button: (label) =>
      [primary, secondary, ...links, ...actions, ...inSections].find((action) => action?.label === label),
  };
}
