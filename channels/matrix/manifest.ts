import * as z from "zod";
import { defineChannel } from "../contract.ts";
import { say } from "./messages.ts";

export const matrix = defineChannel({
  title: "Matrix",
  setupSteps: [say.setupAccount(), say.setupToken(), say.setupPairing()],
  credentials: [
    { key: "homeserver", variable: "MATRIX_HOMESERVER", label: say.homeserverLabel(), secret: false },
    { key: "token", variable: "MATRIX_TOKEN", label: say.tokenLabel(), secret: true },
  ],
  settings: { homeserver: z.string(), token: z.string() },
  // From room version 12 on, a room's id names no server.
  address: { pattern: /^(@[^\s:]+%3A[^\s:]+|![^\s:]+)(:\$[^\s:]+)?$/, example: "matrix:@ann%3Aexample.org" },
  idPattern: /^(@[^\s:]+:\S+|![^\s%]+)$/,
  hasButtons: false,
  open: async (settings, host) => (await import("./channel.ts")).openMatrix(settings, host),
});
