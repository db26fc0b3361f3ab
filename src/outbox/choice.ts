import { manifests } from "../../channels/table.ts";
import { Message, type Text } from "../base/messages.ts";
import { say } from "./messages.ts";

/** A notice about a change that waits. Its words name the commands too, for chats without buttons. */
export class Choice extends Message {
  constructor(
    { render, key, halves, source }: Message,
    private readonly commands: { yes: string; no: string },
  ) {
    super(render, key, halves, source);
  }

  buttonsOn(channel: string): { label: Text; command: string }[] | undefined {
    if (!manifests[channel]?.hasButtons && channel !== "dashboard") return undefined;
    return [
      { label: say.approveButton(), command: this.commands.yes },
      { label: say.denyButton(), command: this.commands.no },
    ];
  }
}
