import { join } from "node:path";
import * as z from "zod";
import { readText, writeWhole } from "../base/files.ts";
import type { Settings } from "../config/settings.ts";

export const MESSAGES_KEPT = 500;
const LONGEST_KEPT_CHARS = 20_000;

const fileOf = ({ home }: Settings): string => join(home.root, "chat-history.json");

/** What was typed in earlier runs, newest first. */
export function readHistory(settings: Settings): string[] {
  try {
    return z.array(z.string()).parse(JSON.parse(readText(fileOf(settings)) ?? "[]"));
  } catch {
    // The sessions hold the same words, so a damaged file is no reason to refuse a chat.
    return [];
  }
}

export function addToHistory(settings: Settings, message: string): void {
  if (message.length > LONGEST_KEPT_CHARS) return;
  write(settings, [...new Set([settings.secrets.mask(message), ...readHistory(settings)])]);
}

/** Drops what was typed for these messages, which may each have joined several. */
export function removeFromHistory(settings: Settings, said: string[]): void {
  const typed = readHistory(settings);
  const kept = typed.filter((message) => !said.some((words) => words.includes(message.trim())));
  if (kept.length < typed.length) write(settings, kept);
}

const write = (settings: Settings, messages: string[]): void =>
  writeWhole(fileOf(settings), JSON.stringify(messages.slice(0, MESSAGES_KEPT)), 0o600);
