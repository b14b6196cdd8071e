// Notebooks come from many programs, so a field of the wrong type reads as if it were missing.

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function stringsOf(value: unknown): string[] {
  return listOf(value).filter((item) => typeof item === "string");
}

export function numberOf(value: unknown): number {
  return (typeof value !== "object" && Number(value)) || 0;
}

/** Text that is stored whole or as a list of lines. */
export function textOf(value: unknown): string {
  return typeof value === "string" ? value : stringsOf(value).join("");
}

/** Text as Jupyter stores it: a list of lines that keep their ends. */
export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export function isJsonMime(mime: string): boolean {
  return /^application\/(.*\+)?json$/.test(mime);
}
