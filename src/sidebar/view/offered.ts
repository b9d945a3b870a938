import { whyNot } from "../../task/why-not.ts";
import { type Action, isGesture, type Row, type TaskView } from "../protocol.ts";
import type { TaskFacts } from "./facts.ts";

/** The view without the buttons that the controller would refuse. If the primary one goes, the next takes its place. */
export function withoutRefused({ task, disk }: TaskFacts, view: TaskView): TaskView {
  const applies = ({ send }: Pick<Action, "send">) => isGesture(send) || !whyNot(task, disk, send);
  const offered = (actions?: Action[]) => actions?.filter(applies);
  const row = ({ tools, actions, ...rest }: Row): Row => ({
    ...rest,
    tools: offered(tools),
    actions: offered(actions),
  });
  const actions = view.next.actions.filter(applies);
  const { primary } = view.next;
  return {
    ...view,
    sections: view.sections.map((each) => ({ ...each, rows: each.rows?.map(row), actions: offered(each.actions) })),
    next: { ...view.next, primary: primary && !applies(primary) ? actions.shift() : primary, actions },
  };
}
