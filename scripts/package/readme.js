const relative = String.raw`(?!\w+:|#)`;

/** Drops the images that a page takes from the repository, and keeps only the words of its links into it. */
export function withoutRelativeLinks(markdown) {
  return markdown
    .replace(new RegExp(String.raw`!\[[^\]]*\]\(${relative}[^)]*\)`, "g"), "")
    .replace(new RegExp(String.raw`<img\b[^>]*\bsrc="${relative}[^>]*>`, "g"), "")
    .replace(new RegExp(String.raw`\[([^\]]*)\]\(${relative}[^)]*\)`, "g"), "$1");
}
