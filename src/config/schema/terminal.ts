import { z } from "zod";
import { flag, listOf, section, text } from "./values.ts";

export const terminalSettings = section({
  backend: z.enum(["sandbox", "local", "docker", "ssh", "singularity", "daytona", "modal"]).default("sandbox"),
  approval: z.enum(["auto", "always", "never"]).default("auto"),
  allow: listOf(text),
  network: flag.default(true),
  env: listOf(z.string()),
  mounts: listOf(z.string()),
});
