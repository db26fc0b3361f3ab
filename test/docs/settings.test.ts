import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import * as z from "zod";
import { coreOf } from "../../src/config/keys.ts";
import { valueAt } from "../../src/config/yaml.ts";
import { makeSettings, RULES } from "../support/settings.ts";

const SHARED_BY_CHANNELS = /^channels\.\w+\.(?=owners|guests|trusted_chats|chats|streaming|api_url)/;

function keysOf(schema, path = []) {
  const core = coreOf(schema);
  // The entries under `auxiliary` have the keys of `model`.
  if (core instanceof z.ZodObject && !(path[0] === "auxiliary" && path.length === 2))
    return Object.entries(core.shape).flatMap(([key, inner]) => keysOf(inner, [...path, key]));
  if (core instanceof z.ZodRecord && coreOf(core.valueType) instanceof z.ZodObject)
    return keysOf(core.valueType, [...path, "NAME"]);
  return [path.join(".").replace(SHARED_BY_CHANNELS, "channels.NAME.")];
}

const rows = [...readFileSync("docs/settings.md", "utf8").matchAll(/^\| (`.*?)\| (.*?)\|/gm)].map(
  ([, keys, fallback]) => ({
    keys: keys.match(/[\w.]+/g),
    fallback: /^`([^`]+)` *$/.exec(fallback)?.[1],
  }),
);

test("the settings reference has every key of the schema, and no other", () => {
  expect(rows.flatMap(({ keys }) => keys).sort()).toEqual([...new Set(keysOf(RULES.schema))].sort());
});

test("the defaults that it gives are the schema's", () => {
  const config = RULES.schema.parse({ mcp_servers: { NAME: { command: "server" } } });
  const stated = rows.filter(({ fallback }) => fallback).map(({ keys: [key], fallback }) => [key, fallback]);
  const actual = stated.map(([key]) => [
    key,
    stringify(valueAt(config, key.replace("channels.NAME", "channels.slack").split("."))).trim(),
  ]);
  expect(stated.length).toBeGreaterThan(40);
  expect(stated).toEqual(actual);
});

test("the shipped config.yaml loads with no warning, also with its examples switched on", () => {
  const shipped = readFileSync("config.yaml", "utf8");
  const switchedOn = makeSettings(shipped.replace(/^# (?= *[a-z_]+:)/gm, ""));
  expect([makeSettings(shipped).warnings, switchedOn.warnings]).toEqual([[], []]);
  expect(switchedOn.config.model.provider).toBe("openrouter");
});
