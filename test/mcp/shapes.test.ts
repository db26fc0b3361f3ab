import { expect, test } from "vitest";
import { readResult } from "../../src/features/mcp/results.ts";
import { parametersOf } from "../../src/features/mcp/schemas.ts";

const string = { type: "string" };

test("a schema that providers take is left as it is", () => {
  const schema = {
    type: "object",
    properties: { anyOf: string, at: { anyOf: [string, { type: "null" }] }, tags: { type: "array", items: string } },
    required: ["at"],
    additionalProperties: false,
  };
  expect(parametersOf(schema)).toEqual(schema);
});

test.each(["anyOf", "oneOf"])("%s at the root becomes one object, and the choice is put in words", (key) => {
  const branch = (name) => ({ properties: { by: { const: name }, [name]: string }, required: ["by", name] });
  expect(parametersOf({ type: "object", [key]: [branch("id"), branch("title")] })).toEqual({
    type: "object",
    properties: { by: { anyOf: [{ const: "id" }, { const: "title" }] }, id: string, title: string },
    required: ["by"],
    description: "Give one of these sets of arguments: (by, id) or (by, title).",
  });
});

test("allOf and references at the root are merged, even one that leads back to itself", () => {
  const $defs = { page: { properties: { id: string }, required: ["id"], allOf: [{ $ref: "#/$defs/page" }] } };
  const allOf = [{ properties: { id: { description: "Its id" }, body: string }, required: ["body"] }];
  expect(parametersOf({ $ref: "#/$defs/page", allOf, not: { required: ["x"] }, $defs })).toEqual({
    type: "object",
    properties: { id: { ...string, description: "Its id" }, body: string },
    required: ["id", "body"],
    $defs,
  });
});

test("true, false and an array without items are spelt out at any depth", () => {
  const properties = { any: true, never: false, list: { type: "array" }, either: { anyOf: [true] } };
  expect(parametersOf({ properties: { rows: { type: "array", items: { properties } } } }).properties).toEqual({
    rows: {
      type: "array",
      items: { properties: { any: {}, list: { type: "array", items: {} }, either: { anyOf: [{}] } } },
    },
  });
});

const resultOf = (texts, structuredContent) =>
  readResult({ content: texts.map((text) => ({ type: "text", text })), structuredContent }).text;

test.each([
  [["Found 1 chat."], { id: 1 }],
  [['{"id":1}'], { id: 1, name: "Ann" }],
  [["10 left"], 0],
  [[], { chats: [] }],
])("%j is followed by its structured content %j", (texts, data) => {
  expect(resultOf(texts, data)).toBe([...texts, JSON.stringify(data)].join("\n"));
});

test.each([
  [['{\n  "name": "Ann",\n  "id": 1\n}'], { id: 1, name: "Ann" }],
  [['Found: {"id":1}'], { id: 1 }],
  [["Sunny"], { result: "Sunny" }],
  [["42"], { result: "42" }],
  [['{"id": 1}', '{"id": 2}'], { result: [{ id: 1 }, { id: 2 }] }],
])("%j already says %j", (texts, data) => {
  expect(resultOf(texts, data)).toBe(texts.join("\n"));
});
