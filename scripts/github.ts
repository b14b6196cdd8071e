// Speaks to GitHub's runner. A notebook's text passes through here, and must stay text.
import { gitRoot, portableRelative } from "../lib/support/paths.ts";
import { shorten } from "../lib/support/text.ts";

export function annotate(message: string, file?: string): void {
  const path = file && portableRelative(gitRoot(file) ?? ".", file).replace(/[%\r\n:,]/g, encodeURIComponent);
  const text = shorten(message.trim(), 4000).replace(/[%\r\n]/g, encodeURIComponent);
  console.log(`::error ${path ? `file=${path},` : ""}title=nbproof::${text}`);
}

/** The runner obeys any line of a log that starts with `::`, unless it is told to stop. */
export function printAsText(text: string): void {
  const token = crypto.randomUUID();
  console.log(`::stop-commands::${token}\n${text.trimEnd()}\n::${token}::`);
}

export function fenced(text: string): string {
  const fence = "`".repeat(
    (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3),
  );
  return `${fence}text\n${text.trimEnd()}\n${fence}`;
}

export function appendTo(variable: "GITHUB_STEP_SUMMARY" | "GITHUB_OUTPUT", text: string): void {
  const path = Deno.env.get(variable);
  if (path) Deno.writeTextFileSync(path, `${text}\n`, { append: true });
}
