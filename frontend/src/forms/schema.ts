import type { Option } from "../ui/types";

/** One field of a form. Choices and lists of choices hold JSON text, and the others what the user typed. */
export interface Input {
  name: string;
  label: string;
  hint?: string;
  required: boolean;
  kind: "text" | "number" | "choice" | "choices" | "lines" | "json";
  options: Option<string>[];
  initial: string[];
  /** What a number must be. */
  range: { whole: boolean; least?: number; most?: number };
}

type Schema = Record<string, unknown>;

const asSchema = (value: unknown): Schema => (typeof value === "object" && value ? (value as Schema) : {});
const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const asText = (value: unknown) => (typeof value === "string" ? value : undefined);
const asNumber = (value: unknown) => (typeof value === "number" ? value : undefined);
const show = (value: unknown) => asText(value) ?? JSON.stringify(value);

/** Keeps a number's digits where a double would change them, in engines that tell the source text. */
function keepDigits(_: string, value: unknown, context?: { source?: string }): unknown {
  if (typeof value !== "number" || !context?.source || String(value) === context.source) return value;
  return (JSON as JSON & { rawJSON(text: string): unknown }).rawJSON(context.source);
}

/** Looks through "this or null", which is how many servers say "optional". */
function withoutNull(schema: Schema): Schema {
  const branches = asList(schema.anyOf)
    .map(asSchema)
    .filter(({ type }) => type !== "null");
  const types = [schema.type].flat().filter((type) => type !== "null");
  return { ...schema, type: types.length === 1 ? types[0] : undefined, ...(branches.length === 1 && branches[0]) };
}

function optionsOf(schema: Schema): Option<string>[] {
  const option = (value: unknown, title?: unknown) => ({
    value: JSON.stringify(value),
    label: asText(title) ?? show(value),
  });
  if (schema.type === "boolean") return [option(true, "Yes"), option(false, "No")];
  const branches = asList(schema.oneOf ?? schema.anyOf).map(asSchema);
  const options =
    branches.length && branches.every((branch) => "const" in branch)
      ? branches.map((branch) => option(branch.const, branch.title))
      : asList(schema.enum).map((value, index) => option(value, asList(schema.enumNames)[index]));
  return [...new Map(options.map((each) => [each.value, each])).values()];
}

function shapeOf(schema: Schema): Pick<Input, "kind" | "options"> {
  const items = schema.type === "array" ? asSchema(schema.items) : {};
  const [own, listed] = [optionsOf(schema), optionsOf(items)];
  if (own.length) return { kind: "choice", options: own };
  if (listed.length) return { kind: "choices", options: listed };
  if (schema.type === "string") return { kind: "text", options: [] };
  if (schema.type === "number" || schema.type === "integer") return { kind: "number", options: [] };
  return { kind: items.type === "string" ? "lines" : "json", options: [] };
}

function initialOf(kind: Input["kind"], value: unknown): string[] {
  if (kind === "choices") return asList(value).map((each) => JSON.stringify(each));
  if (value == null) return [""];
  if (kind === "lines") return [asList(value).map(show).join("\n")];
  return [kind === "text" ? show(value) : JSON.stringify(value)];
}

/** Lists the fields of an object's JSON Schema. What has no plain field is typed as JSON. Go validates the whole. */
export function inputsOf(text: string): Input[] {
  const { properties, required } = asSchema(JSON.parse(text, keepDigits));
  return Object.entries(asSchema(properties)).map(([name, property]) => {
    const schema = withoutNull(asSchema(property));
    const shape = shapeOf(schema);
    return {
      name,
      label: asText(schema.title) ?? name,
      hint: asText(schema.description),
      required: asList(required).includes(name),
      initial: initialOf(shape.kind, schema.default),
      range: { whole: schema.type === "integer", least: asNumber(schema.minimum), most: asNumber(schema.maximum) },
      ...shape,
    };
  });
}

function holds({ kind, options }: Input, value: unknown): boolean {
  const offered = (each: unknown) => options.some((option) => option.value === JSON.stringify(each));
  const isLine = (each: unknown) => typeof each === "string" && /^[^\n]+$/.test(each);
  if (kind === "choice") return offered(value);
  if (kind === "choices" || kind === "lines")
    return Array.isArray(value) && value.every(kind === "lines" ? isLine : offered);
  return kind === "text" ? typeof value === "string" : value !== null;
}

/** What each field would hold for a JSON object, or nothing if the text is none or has a value that no field can hold. */
export function valuesOf(inputs: Input[], text: string): string[][] | undefined {
  let object: unknown;
  try {
    object = JSON.parse(text.trim() || "{}", keepDigits);
  } catch {
    return;
  }
  if (typeof object !== "object" || !object || Array.isArray(object)) return;
  const values = new Map(Object.entries(object));
  const fits = [...values].every(([name, value]) => inputs.some((input) => input.name === name && holds(input, value)));
  return fits ? inputs.map(({ name, kind }) => initialOf(kind, values.get(name))) : undefined;
}
