import type { Card, Click } from "../protocol.ts";
import { action } from "./buttons.ts";

export interface Refused {
  click: Click;
  reason: string;
}

/**
 * Only trying tells whether an earlier change can be laid over its file. Once that is refused, the card stops offering
 * it, and leads with what is left: to drop a change that the file already holds, or else to draft the file again.
 */
export function afterRefusal(card: Card, refused?: Refused): Card {
  const offered = card.primary?.send;
  if (refused?.click.type !== "reuse" || offered?.type !== "reuse" || offered.path !== refused.click.path) return card;
  const isNeedless = refused.reason.includes("holds that change already");
  const next = card.actions.find(({ send }) => send.type === (isNeedless ? "skip" : "authorize"));
  if (!next) return card;
  return {
    ...card,
    body: isNeedless
      ? "There is nothing left to change in it."
      : "The model can start again from the file as it is now.",
    primary: action(next.label, next.send),
    actions: card.actions.filter((each) => each !== next),
  };
}
