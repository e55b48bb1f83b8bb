import type { Problem } from "../backend/problem";
import { inputsOf, valuesOf, type Input } from "./schema";

function refuse(cause: string, remedy: string): never {
  throw { cause, remedy } satisfies Problem;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Go checks all of this too, but in a schema's words. */
function checkNumber({ label, range: { whole, least = -Infinity, most = Infinity } }: Input, value: unknown) {
  if (typeof value !== "number") refuse(`“${label}” is not a number.`, `Write it like 42${whole ? "" : " or 3.5"}.`);
  if (whole && !Number.isInteger(value)) refuse(`“${label}” is not a whole number.`, "Write it like 42.");
  if (value < least) refuse(`“${label}” is too small.`, `Give ${least} or more.`);
  if (value > most) refuse(`“${label}” is too large.`, `Give ${most} or less.`);
}

/** Gives a field's JSON text, or nothing where it is left out. Numbers and JSON go as typed, so no digit changes. */
function encode(input: Input, values: string[]): string | undefined {
  const { kind, label, required } = input;
  const [text = ""] = values;
  if (!text && !required) return;
  switch (kind) {
    case "text":
      return JSON.stringify(text);
    case "lines":
      return JSON.stringify(text.split("\n").filter(Boolean));
    case "choices":
      return `[${values.join(",")}]`;
    case "choice":
      return text || refuse(`“${label}” has no value.`, "Choose one.");
    case "number":
      checkNumber(input, parsed(text));
      return text.trim();
    case "json":
      return parsed(text) === undefined
        ? refuse(`“${label}” is not valid JSON.`, "Check its quotes, commas and brackets.")
        : text.trim();
  }
}

/** A form for a JSON Schema, and what the user has put in it. */
export class Form {
  fields: { input: Input; values: string[] }[];

  constructor(schema?: string) {
    this.fields = $state(inputsOf(schema || "{}").map((input) => ({ input, values: input.initial })));
  }

  /** The values as a JSON object. Throws a Problem that names a field which cannot be encoded. */
  json(): string {
    const members = this.fields.flatMap(({ input, values }) => {
      const value = encode(input, values);
      return value === undefined ? [] : [`${JSON.stringify(input.name)}:${value}`];
    });
    return `{${members.join(",")}}`;
  }

  /** The values so far, to go on with as JSON. One that cannot be encoded goes as text, so that nothing typed is lost. */
  draft(): string {
    const members = this.fields.flatMap(({ input, values }) => {
      if (!values.join("")) return [];
      const member = (value?: string) => `  ${JSON.stringify(input.name)}: ${value}`;
      try {
        return member(encode(input, values));
      } catch {
        return member(JSON.stringify(values.join("\n")));
      }
    });
    return members.length ? `{\n${members.join(",\n")}\n}` : "{}";
  }

  /** Fills the fields from a JSON object. It changes nothing and returns false where they could not hold all of it. */
  take(json: string): boolean {
    const held = valuesOf(
      this.fields.map(({ input }) => input),
      json,
    );
    if (held) for (const [index, field] of this.fields.entries()) field.values = held[index] ?? [];
    return !!held;
  }
}
