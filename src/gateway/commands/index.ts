import type { Gateway } from "../gateway.ts";
import type { ChatCommand } from "./command.ts";
import { continueCommands } from "./continue.ts";
import { controlCommands } from "./control.ts";
import { historyCommands } from "./history.ts";
import { infoCommands } from "./info.ts";
import { modelCommands } from "./model.ts";
import { readerCommands } from "./reader.ts";

/** The core's and the features', in the order of `/help`. */
export const chatCommands = (gateway: Gateway): ChatCommand[] => [
  ...historyCommands(gateway),
  ...modelCommands(gateway),
  ...readerCommands(gateway),
  ...continueCommands(gateway),
  ...controlCommands(gateway),
  ...gateway.core.extensions.all.flatMap(({ commands = [] }) => commands),
  ...infoCommands(gateway),
];
