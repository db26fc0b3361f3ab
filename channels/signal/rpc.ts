import { connect, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { ExplainedError, textOf } from "../../src/base/errors.ts";
import { type Text, withFix } from "../../src/base/messages.ts";
import { ChannelError } from "../contract.ts";
import { uploadMs } from "../http.ts";
import { say } from "./messages.ts";
import type { SignalSettings } from "./settings.ts";

const CALL_MS = 110_000;
const INVALID_PARAMS = -32602;
// A mistake of the caller's, an untrusted key, an invalid request, an unknown method.
const FOR_GOOD = [-1, -4, -32600, -32601];

export interface Sent {
  timestamp: number;
  results?: { type: string; retryAfterSeconds?: number }[];
}

export interface Frame<Result = unknown> {
  method?: string;
  params?: unknown;
  result?: Result;
  error?: { code: number; message: string; data?: { response?: Sent } | null };
}

/** YAML drops the plus of a number that is not quoted. */
export const withPlus = (id: string): string => id.replace(/^(?=\d+$)/, "+");

export function tcpAddressOf({ socket }: SignalSettings): { host: string; port: number } | undefined {
  const [, host, port] = /^([\w.-]+):(\d{1,5})$/.exec(socket) ?? [];
  return host ? { host, port: Number(port) } : undefined;
}

/** Why a message reached nobody. In a group, one member who got it is success: a repeat would reach them again. */
export function failureOfSend({ results = [] }: Sent): ChannelError | undefined {
  if (results.length === 0 || results.some(({ type }) => type === "SUCCESS")) return undefined;
  const passing = results.find(({ type }) => /^(NETWORK|RATE_LIMIT)_/.test(type));
  const waitMs = passing?.retryAfterSeconds ? passing.retryAfterSeconds * 1000 : undefined;
  if (passing) return new ChannelError("transient", say.notTaken({ type: passing.type }), waitMs);
  const type = String(results[0]?.type);
  return new ChannelError(
    "permanent",
    withFix(say.notTaken({ type }), type === "IDENTITY_FAILURE" ? say.identityFix() : undefined),
  );
}

export function refusalOf({ code, message, data }: NonNullable<Frame["error"]>): ChannelError {
  if (code === INVALID_PARAMS && /account/.test(message)) return new ChannelError("fatal", say.unknownAccount());
  const failure = FOR_GOOD.includes(code) ? "permanent" : "transient";
  return (
    (data?.response && failureOfSend(data.response)) || new ChannelError(failure, say.refused({ reason: message }))
  );
}

/** Makes one request on a connection of its own. `ended` resolves to why that connection is over. */
export function request<Result>(
  settings: SignalSettings,
  method: string,
  params: object,
  onFrame: (frame: Frame<Result>) => void,
): { socket: Socket; ended: Promise<ChannelError> } {
  const socket = connect(tcpAddressOf(settings) ?? { path: settings.socket });
  let cause: Text = say.closed();
  const line = JSON.stringify({
    jsonrpc: "2.0",
    id: 1,
    method,
    params: { account: withPlus(settings.account), ...params },
  });
  // A file travels in the request, and signal-cli answers once it has uploaded that.
  socket.setTimeout(CALL_MS + uploadMs(line.length), () => socket.destroy(new ExplainedError(say.noAnswer())));
  socket.write(`${line}\n`);
  createInterface({ input: socket })
    .on("error", (error: NodeJS.ErrnoException) => {
      cause = error.code ?? textOf(error);
    })
    .on("line", (line) => {
      try {
        onFrame(JSON.parse(line));
      } catch {
        socket.destroy(new ExplainedError(say.notJsonRpc()));
      }
    });
  // The reader stops listening for errors when the input ends.
  socket.on("error", () => undefined);
  const unreachable = () => new ChannelError("transient", say.unreachable({ socket: settings.socket, cause }));
  return { socket, ended: new Promise((resolve) => socket.on("close", () => resolve(unreachable()))) };
}

export function call<Result>(
  settings: SignalSettings,
  method: string,
  params: object,
  signal: AbortSignal,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const { socket, ended } = request<Result>(settings, method, params, ({ method: notice, result, error }) => {
      if (notice) return;
      if (error) reject(refusalOf(error));
      else resolve(result as Result);
      close();
    });
    const close = (): void => void socket.destroy();
    signal.addEventListener("abort", close);
    void ended.then(reject).then(() => signal.removeEventListener("abort", close));
  });
}
