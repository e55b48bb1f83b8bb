/** One sheet of a workbook, as a grid. Each row starts with its number. */
export interface Sheet {
  /** Its name, and whatever else is said of it as a whole. */
  title: string;
  columns: string[];
  rows: string[][];
}

/**
 * Lays out the text that Go makes of a workbook: a line for each sheet, then one for each row, with cells such as
 * "B2: 120" between tabs. It gives nothing where a line is anything else, so that no part of the text goes unseen.
 */
export function sheetsOf(text: string): Sheet[] | undefined {
  const sheets: Sheet[] = [];
  for (const line of text.split("\n").filter(Boolean)) {
    const title = /^\[Sheet (.*)\]$/.exec(line)?.[1];
    if (title) {
      sheets.push({ title: title.replace(/^"([^"\\]*)"/, "$1"), columns: [""], rows: [] });
      continue;
    }
    const sheet = sheets.at(-1);
    const row: string[] = [];
    for (const cell of line.split("\t")) {
      const [, letter = "", number = "", value = ""] = /^([A-Z])(\d+): (.*)$/.exec(cell) ?? [];
      const column = letter.charCodeAt(0) - "A".charCodeAt(0) + 1;
      if (!sheet || !letter || (row[0] ??= number) !== number || column < row.length) return;
      while (row.length < column) row.push("");
      row.push(value);
    }
    while (sheet && sheet.columns.length < row.length)
      sheet.columns.push(String.fromCharCode("A".charCodeAt(0) + sheet.columns.length - 1));
    sheet?.rows.push(row);
  }
  return sheets.length ? sheets : undefined;
}
