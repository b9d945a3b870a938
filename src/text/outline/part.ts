/** Lines of a text, from 0 and up to `to`. The parts of one outline leave no gap between them. */
export interface Part {
  kind: "function" | "class" | "section" | "import" | "other";
  from: number;
  to: number;
  /** The lines that say what it is, such as a signature or a heading. They end where its inner parts start. */
  header: [from: number, to: number];
  /** What it defines, or its heading. */
  name?: string;
  inner(): Part[];
}

export interface Outline {
  kind: "code" | "tests" | "document" | "changelog";
  parts: Part[];
  /** In a changelog, the line after its newest entries. */
  newest?: number;
}
