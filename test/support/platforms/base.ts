import { WebSocketServer } from "ws";
import { sendJson, serve } from "../http.ts";

/** Ends a request. `answer` is in the platform's own form. */
export class Refusal extends Error {
  constructor(
    readonly status,
    readonly answer,
    readonly headers = {},
  ) {
    super(JSON.stringify(answer));
  }
}

export function demand(condition, problem) {
  if (!condition) throw new Error(problem);
}

/**
 * What platforms with an HTTP API and a WebSocket have in common. `route` answers a request with JSON, with a
 * `Response`, or by throwing: a `Refusal` is the platform's no, and any other error marks the request as malformed.
 */
export async function startBase({ name, personId, route, connect }) {
  const [refused, faults] = [[], []];
  let people = 0;
  const addPerson = (personName) => ({ id: personId(++people), name: personName });
  const [owner, guest, stranger] = ["Ann", "Gus", "Sam"].map(addPerson);

  const { server, url, close } = await serve(async ({ request, response, body, url }) => {
    try {
      const type = request.headers["content-type"] ?? "";
      const isForm = /^(multipart\/form-data|application\/x-www-form-urlencoded)/.test(type);
      demand(body.length === 0 || isForm || type.startsWith("application/json"), `content type ${type}`);
      const fields = isForm
        ? Object.fromEntries(await new Response(body, { headers: { "content-type": type } }).formData())
        : JSON.parse(body.toString() || "{}");
      const call = `${request.method} ${url.pathname}`;
      platform.calls.push(call);
      const answer = await route({
        call,
        query: url.searchParams,
        headers: request.headers,
        fields,
        bytes: body.length,
        response,
      });
      if (!(answer instanceof Response)) return sendJson(response, answer);
      response
        .writeHead(answer.status, Object.fromEntries(answer.headers))
        .end(Buffer.from(await answer.arrayBuffer()));
    } catch (error) {
      if (error instanceof Refusal) return sendJson(response, error.answer, error.status, error.headers);
      refused.push(error.message);
      sendJson(response, { code: 400, message: error.message }, 400);
    }
  });
  const sockets = new WebSocketServer({ server, autoPong: false });
  sockets.on("connection", (socket, request) => {
    socket.on("error", () => {}).on("ping", () => platform.silent || socket.pong());
    const take = connect(socket, new URL(request.url, url).searchParams);
    socket.on("message", (data) => {
      try {
        if (!platform.silent) take?.(data);
      } catch (error) {
        refused.push(error.message);
      }
    });
  });

  const platform = {
    ...{ name, url, server, owner, guest, stranger, addPerson, refused, sockets: sockets.clients },
    messages: [],
    /** Each HTTP request, as `METHOD /path`. */
    calls: [],
    /** While true, connections stay open and nothing on them is answered. */
    silent: false,
    settings: { api_url: url, owners: [owner.id], guests: [guest.id] },
    directChat: (person) => person.id,
    failSends: (count, fault) => void faults.push(...Array(count).fill(fault)),
    nextFault(chat) {
      const index = faults.findIndex((fault) => !fault.chat || fault.chat === chat);
      return index < 0 ? undefined : faults.splice(index, 1)[0];
    },
    dropConnections() {
      for (const socket of sockets.clients) socket.terminate();
    },
    close() {
      platform.dropConnections();
      close();
    },
  };
  return platform;
}

export const isOpen = (socket) => socket.readyState === socket.OPEN;
export const isImage = ({ mime }) => mime.startsWith("image/");
export const fileOf = async (upload) => ({ name: upload.name, data: Buffer.from(await upload.arrayBuffer()) });
