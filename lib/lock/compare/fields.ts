/** Splits text into fields: time stamps, numbers, words and single signs. White space and backspaces are none. */

const WEEKDAY = "(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? +)?";
const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*";
const DATE = String
  .raw`(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d?[ /-]${MONTH}[ /-]\d{2,4}|${MONTH} +\d\d?(?:,? \d{4})?)`;
const CLOCK = String.raw`\d\d?:\d\d(?::\d\d)?(?:\.\d+|,\d{3}(?![\d.]))?(?: ?[AP]M)?(?:Z|[+-]\d\d:?\d\d)?`;
/** A date and its time are one field, since two runs agree on the date only because they are made on one day. */
const STAMP = [
  String.raw`${WEEKDAY}${MONTH} +\d\d? ${CLOCK} (?:[A-Z]{3,4} )?\d{4}`,
  `${WEEKDAY}${DATE}(?:,? +(?:at )?|[T_:-])${CLOCK}`,
  `${CLOCK},? (?:on )?${WEEKDAY}${DATE}`,
  String.raw`20\d\d[-_]?\d\d[-_]?\d\d[T_ -]\d\d[-_h]?\d\d(?:[-_]?\d\d)?(?:[._]\d+)?Z?(?![\da-f]|\.\d)`,
  String.raw`${CLOCK}(?!\d)`,
  String.raw`20\d\d-\d\d-\d\d(?![\da-f])`,
].join("|");
const UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
const TIME_UNIT = "(?:[nuµμm]?s|sec(?:ond)?s?|min(?:ute)?s?)";
const LETTER = String.raw`[\p{L}\p{N}]`;
const NUMBER = String
  .raw`(?:(?<!${LETTER})-)?\d+(?:\.\d+(?:[eE][-+]?\d+)?|[eE][-+]\d+|(?!${LETTER})|(?=${TIME_UNIT}\b))`;
const FIELD = new RegExp(String.raw`${UUID}|${STAMP}|${NUMBER}|${LETTER}+|[^\s\b]`, "gu");
const [A_STAMP, A_TIME_UNIT] = [STAMP, TIME_UNIT].map((pattern) => new RegExp(`^(?:${pattern})$`));
const ID = new RegExp(`${UUID}|${STAMP}|(?<![\\da-z.])[\\da-f]{6,}(?![\\da-z])`, "g");

export function fieldsOf(text: string): string[] {
  return text.match(FIELD) ?? [];
}

/** The fields with their positions, without the characters that a pattern in `hidden` matches. */
export function visibleFields(text: string, hidden: RegExp[]): [position: number, field: string][] {
  if (!hidden.length) return [...fieldsOf(text).entries()];
  const isHidden = new Uint8Array(text.length);
  for (const { 0: found, index = 0 } of hidden.flatMap((pattern) => [...text.matchAll(pattern)])) {
    isHidden.fill(1, index, index + found.length);
  }
  const visible = [...text.matchAll(FIELD)].map(({ 0: field, index = 0 }) =>
    field.replace(/[^]/g, (unit, at) => isHidden[index + at] ? "" : unit)
  );
  return [...visible.entries()].filter(([, field]) => field);
}

export function isNumber(field: string): boolean {
  return /^-?\d+(\.\d+(e[-+]?\d+)?|e[-+]\d+)?$/i.test(field);
}

export function isFloat(field: string): boolean {
  return isNumber(field) && /[.e]/i.test(field);
}

/** Noise around zero, once it is rounded, is written `-0.0` or `0.0`. */
export function differOnlyInSignOfZero(number: string, other: string): boolean {
  return Number(number) === 0 && number.replace(/^-/, "") === other.replace(/^-/, "");
}

export function isStamp(field: string): boolean {
  return A_STAMP.test(field);
}

export function isTimeUnit(field: string): boolean {
  return A_TIME_UNIT.test(field);
}

export function isSign(field: string): boolean {
  return !/[\p{L}\p{N}]/u.test(field);
}

/** What the lines of one `print` in a loop have in common: their fields, without the numbers and times. */
export function formOf(fields: string[]): string {
  return fields.map((field) => isNumber(field) || isStamp(field) ? "#" : field).join(" ");
}

export function formOfText(text: string): string {
  return formOf(fieldsOf(text));
}

/** A key or a file's name, with `<id>` in place of what may be a generated id or a time stamp. */
export function withoutIds(name: string): string {
  return name.replace(ID, "<id>");
}
