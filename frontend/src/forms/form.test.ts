import { expect, test } from "vitest";
import { Form } from "./form.svelte";

function encode(property: unknown, values?: string[], required = false): string {
  const form = new Form(JSON.stringify({ properties: { a: property }, required: required ? ["a"] : [] }));
  for (const field of form.fields) field.values = values ?? field.values;
  return form.json();
}

test.each([
  [{ type: "integer" }, ["12345678901234567890"], '{"a":12345678901234567890}'],
  [{ type: "number" }, [" 1.10 "], '{"a":1.10}'],
  [{ type: "object" }, ['{"n": 9007199254740993}'], '{"a":{"n": 9007199254740993}}'],
  [{ type: "string" }, ['1","b":"2'], '{"a":"1\\",\\"b\\":\\"2"}'],
  [{ anyOf: [{ type: "string" }, { type: "null" }] }, ["007"], '{"a":"007"}'],
  [{ type: ["string", "null"] }, ["x"], '{"a":"x"}'],
  [{ type: "array", items: { type: "string" } }, ["x\ny\n"], '{"a":["x","y"]}'],
  [{ type: "array", items: { enum: ["x", "y"] }, default: ["y"] }, undefined, '{"a":["y"]}'],
  [{ type: "boolean", default: false }, undefined, '{"a":false}'],
  [{ oneOf: [{ const: "x", title: "Ex" }], default: "x" }, undefined, '{"a":"x"}'],
  [{ type: "string" }, undefined, "{}"],
  [true, undefined, "{}"],
])("%j with %j gives %s", (property, values, json) => {
  expect(encode(property, values)).toBe(json);
});

test.each([
  [{ type: "number" }, "1,5", "“a” is not a number."],
  [{ type: "number" }, '1,"b":2', "“a” is not a number."],
  [{ type: "integer" }, "1.5", "“a” is not a whole number."],
  [{ type: "integer", minimum: 1 }, "0", "“a” is too small."],
  [{ type: "number", maximum: 0 }, "0.1", "“a” is too large."],
  [{ type: "object" }, '{},"b":2', "“a” is not valid JSON."],
  [{ type: "boolean" }, "", "“a” has no value."],
])("%j refuses %j", (property, value, cause) => {
  expect(() => encode(property, [value], true)).toThrow(expect.objectContaining({ cause }));
});

test("what is typed carries over to JSON and back", () => {
  const form = new Form(JSON.stringify({ properties: { path: { type: "string" }, count: { type: "integer" } } }));
  expect(form.take('{"path": "a.txt", "count": 2}')).toBe(true);
  expect(JSON.parse(form.draft())).toEqual({ path: "a.txt", count: 2 });
  for (const json of ['{"other": 1}', '{"path": 1}', "{", "[]"]) expect(form.take(json)).toBe(false);
  expect(form.json()).toBe('{"path":"a.txt","count":2}');
  for (const field of form.fields) field.values = ["1,5"];
  expect(JSON.parse(form.draft())).toEqual({ path: "1,5", count: "1,5" });
});
