/** The one folder that a task works in. */
export interface Target {
  /** The real absolute path. */
  root: string;
  /** The ripgrep executable. */
  ripgrep: string;
  /** Gitignore-style patterns for ignored paths that the developer opened to reading. */
  readable: string[];
  /** The same for installed dependencies, in one call of a read tool. These never open what `.clineignore` names. */
  dependencies?: string[];
  codec: Codec;
  /** The keys that are stored in or used by this extension. They are hidden wherever they stand. */
  ownKeys(): Promise<string[]>;
  /** Files that the developer added to the contract. The model is shown them even if they are ignored or secret. */
  chosen?: string[];
  /** What the model is to find in place of the disk: for a path, the file with its draft, or null if that deletes it. */
  drafts?: ReadonlyMap<string, string | null>;
  /** For the new path of a drafted move, its old path. It is hidden whenever that one is. */
  movedFrom?: ReadonlyMap<string, string>;
}

/** Bytes to text and back, as the editor does it. */
export interface Codec {
  encodingOf(absolutePath: string, bytes: Uint8Array): Promise<string>;
  /** Decodes a file by its own encoding, without opening it. Throws on binary content. */
  view(absolutePath: string, bytes: Uint8Array): Promise<string>;
  /** Drops a BOM, and throws on binary content. */
  decode(bytes: Uint8Array, encoding: string): Promise<string>;
  /** Adds the BOM for utf8bom, utf16le and utf16be. */
  encode(text: string, encoding: string): Promise<Uint8Array>;
}
