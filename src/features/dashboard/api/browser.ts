// The takeover. Pictures come by long polling, which passes any reverse proxy as it is.

import * as z from "zod";
import { toStored } from "../../../base/messages.ts";
import { KEYS } from "../../browser/protocol.ts";
import type { DashboardContext } from "../context.ts";
import { say } from "../messages.ts";
import { id, procedure } from "./procedure.ts";

const point = { x: z.number(), y: z.number() };
const side = z.int().min(200).max(2000);
const address = z
  .string()
  .trim()
  .transform((typed) => (typed.includes("://") ? typed : `https://${typed}`))
  .pipe(z.url({ protocol: /^https?$/, error: toStored(say.mustBeWebAddress()) }));

const gesture = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["down", "move", "up"]), ...point }),
  z.object({ type: z.literal("wheel"), ...point, right: z.number(), down: z.number() }),
  z.object({ type: z.literal("text"), text: z.string().max(2000) }),
  z.object({ type: z.literal("key"), key: z.enum(KEYS) }),
  z.object({ type: z.literal("open"), url: address }),
  z.object({ type: z.literal("back") }),
  z.object({ type: z.literal("answer"), isOk: z.boolean(), text: z.string().max(2000).optional() }),
  z.object({ type: z.literal("size"), width: side, height: side }),
]);

export const browserApi = ({ takeover }: DashboardContext) => ({
  browserView: procedure({ seen: id.optional() }, async ({ seen }) => {
    const { picture, ...view } = await takeover.view(seen);
    return { ...view, picture: picture && { ...picture, jpeg: Buffer.from(picture.jpeg).toString("base64") } };
  }),
  browserDrive: procedure({ gestures: z.array(gesture) }, ({ gestures }) => takeover.drive(gestures)),
  browserHandBack: procedure({}, () => takeover.handBack()),
});
