import { ChannelError } from "../contract.ts";
import type { Connection } from "../socket/connection.ts";
import { JsonSocket } from "../socket/json-socket.ts";
import { MESSAGE_TOPIC } from "./api.ts";
import { say } from "./messages.ts";
import type { RobotMessage } from "./parse.ts";

interface Frame {
  type: string;
  headers: { topic: string; messageId: string };
  data: string;
}

/** Resolves once connected. A message is acknowledged only if `store` returns. */
export function openStream(url: string, connection: Connection, store: (message: RobotMessage) => void): Promise<void> {
  const socket = new JsonSocket<Frame>("DingTalk", url, connection, {
    take({ type, headers, data }) {
      const answer = (fields: object) => socket.send({ code: 200, message: "OK", ...fields });
      if (headers.topic === MESSAGE_TOPIC) {
        store(JSON.parse(data));
        answer({
          headers: { messageId: headers.messageId, contentType: "application/json" },
          data: '{"response":null}',
        });
      } else if (type === "SYSTEM" && headers.topic === "ping") answer({ headers, data });
      else if (type === "SYSTEM" && headers.topic === "disconnect")
        connection.fail(new ChannelError("transient", say.reconnect()));
    },
  });
  return socket.opened;
}
