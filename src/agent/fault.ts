import { messageOf } from "../errors.ts";
import type { Fault, FaultKind } from "./agent.ts";

/** An error whose message is ready to show. */
export class FaultError extends Error {
  readonly kind: FaultKind;

  constructor(kind: FaultKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

export function faultOf(error: unknown): Fault {
  return { kind: error instanceof FaultError ? error.kind : "other", message: messageOf(error) };
}
