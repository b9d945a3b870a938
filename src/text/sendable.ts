/**
 * Text that may go to a model: its keys are hidden, and it is from no hidden file.
 * Only `workspace/reading/door.ts` makes it.
 */
export type Sendable = string & { readonly sendable: unique symbol };
