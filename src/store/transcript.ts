// A conversation in a form that belongs to no provider.

/** A file in the home's `media/`, named by its content. */
export interface Image {
  file: string;
  mime: string;
}

export interface ToolSpec {
  name: string;
  description: string;
  /** JSON Schema */
  parameters: Record<string, unknown>;
}

export interface ToolCall {
  id: string;
  name: string;
  /** The text of a JSON object. */
  arguments: string;
  /** Why the arguments could not be read. Such a call is answered with this and never run. */
  broken?: string;
}

/** Fields that a provider wants back untouched, such as reasoning and signatures. Replayed only to that model. */
export interface Native {
  model: string;
  data: unknown;
  /** What came before it has changed since, by a compaction or a new prefix. Never stored. */
  outdated?: boolean;
}

export interface UserMessage {
  role: "user";
  text: string;
  images?: Image[];
}

export interface AssistantMessage {
  role: "assistant";
  text: string;
  calls: ToolCall[];
  native?: Native;
}

export interface ToolMessage {
  role: "tool";
  callId: string;
  name: string;
  text: string;
  images?: Image[];
  failed?: boolean;
}

/** Each call is followed by its result. Two user messages may follow one another, as after a failed turn. */
export type Message = UserMessage | AssistantMessage | ToolMessage;
