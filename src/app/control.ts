// The command line's side of the local socket: one JSON value a line, each way.

import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { codeOf, UserError } from "../base/errors.ts";
import { pathOutside } from "../base/files.ts";
import { toJson } from "../base/messages.ts";
import type { Home } from "../config/home.ts";
import { reader } from "../console/output.ts";
import { say } from "./messages.ts";

/** macOS allows 104 bytes, and Linux 108. */
const LONGEST_SOCKET_PATH = 100;
const ANSWER_WITHIN_MS = 15_000;

export interface Answer {
  result?: unknown;
  error?: string;
}

/** Whoever can open it is an owner, so it lies where only this user can, and where no sandbox sees it. */
export function socketPath(home: Home): string {
  const inHome = join(home.root, "gateway.sock");
  return Buffer.byteLength(inHome) <= LONGEST_SOCKET_PATH ? inHome : pathOutside(home.root);
}

export const sendLine = (socket: Socket, value: unknown, language = "en"): void =>
  void socket.write(`${toJson(value, { language })}\n`);

/** Ends when the socket does, for whatever reason. */
export async function* linesOf<Line>(socket: Socket): AsyncGenerator<Line, void> {
  const lines = createInterface({ input: socket }).on("error", () => undefined);
  socket.once("close", () => lines.close());
  try {
    for await (const line of lines) yield JSON.parse(line) as Line;
  } catch {
    socket.destroy();
  }
}

/** Undefined if no gateway is running. */
export async function callGateway(home: Home, method: string, params?: unknown): Promise<Socket | undefined> {
  const socket = connect(socketPath(home));
  try {
    await once(socket, "connect");
  } catch (error) {
    if (["ENOENT", "ECONNREFUSED", "ECONNRESET"].includes(codeOf(error) ?? "")) return undefined;
    throw error;
  }
  socket.on("error", () => undefined);
  sendLine(socket, { method, params, language: reader.language });
  return socket;
}

/** One question. Undefined if no gateway is running. */
export async function askGateway<Result>(
  home: Home,
  method: string,
  params?: unknown,
  withinMs = ANSWER_WITHIN_MS,
): Promise<Result | undefined> {
  const socket = await callGateway(home, method, params);
  if (!socket) return undefined;
  let isOverdue = false;
  socket.setTimeout(withinMs, () => {
    isOverdue = true;
    socket.destroy();
  });
  const { value: answer } = await linesOf<Answer>(socket).next();
  socket.destroy();
  if (isOverdue) throw new UserError(say.noAnswer());
  if (answer?.error) throw new UserError(answer.error);
  return answer?.result as Result | undefined;
}
