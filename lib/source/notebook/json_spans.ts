// Where things lie in JSON text. JSON.parse gives no offsets, and parsers that do walk every character
// of every picture and refuse NaN; this one jumps over strings.

export interface Span {
  start: number;
  end: number;
}

/** A member of an object, or an item of an array, which has no key. The span is its value's. */
export interface Child extends Span {
  key?: string;
  /** Where the key begins; for an item, the same as `start`. */
  keyStart: number;
}

/** The children of the object or array that opens at `start`, in text that is known to be well formed. */
export function childrenOf(text: string, start: number): Child[] {
  const children: Child[] = [];
  for (let at = skipFiller(text, start + 1); text[at] !== "]" && text[at] !== "}";) {
    const keyStart = at;
    let key: string | undefined;
    if (text[start] === "{") {
      const keyEnd = endOfString(text, at);
      key = JSON.parse(text.slice(at, keyEnd));
      at = skipFiller(text, keyEnd);
    }
    const { end } = extentOf(text, at);
    children.push({ key, keyStart, start: at, end });
    at = skipFiller(text, end);
  }
  return children;
}

/** The last member of that name, as JSON.parse has it. */
export function member(members: Child[], key: string): Child | undefined {
  return members.findLast((child) => child.key === key);
}

/** Where the value at `start` ends (Infinity if it never does), and how deeply it nests. */
export function extentOf(text: string, start: number): { end: number; depth: number } {
  if (text[start] === '"') return { end: endOfString(text, start), depth: 0 };
  if (text[start] !== "{" && text[start] !== "[") return { end: find(/[\s,\]}]|$/g, text, start), depth: 0 };
  let depth = 0;
  for (let at = start, open = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at) - 1;
    else if (character === "{" || character === "[") depth = Math.max(depth, ++open);
    else if ((character === "}" || character === "]") && --open === 0) return { end: at + 1, depth };
  }
  return { end: Infinity, depth };
}

/** The text with `null` for each NaN and Infinity, which Python writes and JSON forbids. */
export function withoutNonFinite(text: string): string {
  const pieces: string[] = [];
  const token = /"|NaN|-?Infinity/g;
  let copied = 0;
  for (let found = token.exec(text); found; found = token.exec(text)) {
    if (found[0] === '"') {
      token.lastIndex = Math.min(endOfString(text, found.index), text.length);
    } else {
      pieces.push(text.slice(copied, found.index), "null");
      copied = token.lastIndex;
    }
  }
  return pieces.join("") + text.slice(copied);
}

function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote !== -1; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return Infinity;
}

function skipFiller(text: string, from: number): number {
  return find(/[^\s,:]/g, text, from);
}

function find(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.exec(text)?.index ?? text.length;
}
