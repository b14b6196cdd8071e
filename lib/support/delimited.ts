/** The fields of CSV text as they are written, quotes included. Throws on a stray quote. */
export function delimitedRows(text: string, delimiter: string): string[][] {
  const field = new RegExp(`("[^"]*(?:""[^"]*)*"|[^"${delimiter}\\r\\n]*)([${delimiter}]|\\r?\\n|$)`, "y");
  const rows: string[][] = [];
  for (let row: string[] = []; field.lastIndex < text.length || row.length;) {
    const found = field.exec(text);
    if (!found) throw new Error("a quote in the middle of a field");
    row.push(found[1]);
    if (found[2] === delimiter) continue;
    rows.push(row);
    row = [];
  }
  return rows;
}

export function unquoted(field: string): string {
  return field.startsWith('"') ? field.slice(1, -1).replaceAll('""', '"') : field;
}
