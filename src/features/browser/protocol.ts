// What the gateway and the driver in the sandbox say to each other.

export const KEYS = [
  ...["Enter", "Tab", "Escape", "Space", "Backspace", "Delete", "Home", "End", "PageUp", "PageDown"],
  ...["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Shift+Tab", "Control+a"],
] as const;

export interface File {
  name: string;
  data: Uint8Array;
}

export interface Size {
  width: number;
  height: number;
}

/** Something done to an element. */
export type Interaction =
  | { action: "click" }
  | { action: "type"; text: string; submit?: boolean }
  | { action: "pick"; options: string[] }
  | { action: "press"; key: string }
  | { action: "upload"; files: File[] };

/** What an element belongs to and leads to, which decides whether acting on it needs a yes. */
export interface Target {
  pageUrl: string;
  frameUrl: string;
  href?: string;
  isPassword: boolean;
  /** Its line in the page's text. */
  line: string;
}

export interface Snapshot {
  text: string;
  /** What happened meanwhile, such as a dialog. */
  notes: string[];
  downloads: File[];
  /** Where a confined page tried to go. */
  stoppedAt?: string;
}

/** What the owner does during a takeover. */
export type Gesture =
  | { type: "down" | "move" | "up"; x: number; y: number }
  | { type: "wheel"; x: number; y: number; right: number; down: number }
  | { type: "text"; text: string }
  | { type: "key"; key: (typeof KEYS)[number] }
  | { type: "open"; url: string }
  | { type: "back" }
  | { type: "answer"; isOk: boolean; text?: string }
  | ({ type: "size" } & Size);

export interface Picture extends Size {
  url: string;
  jpeg: Uint8Array;
}

/** A dialog that waits for the owner. It is not in the picture. */
export interface Question {
  /** `alert`, `confirm`, `prompt` or `beforeunload` */
  type: string;
  message: string;
  defaultValue: string;
}

export type Report =
  | { kind: "door" }
  | { kind: "answer"; id: number; value?: unknown; error?: string }
  | { kind: "question"; question?: Question }
  | { kind: "picture"; picture: Picture }
  | { kind: "login"; sites: string[]; typed: string[] };

/** What the owner has typed in takeovers, by the sites that they visited. */
export type TypedAt = Map<string, Set<string>>;

export const isAt = ({ hostname }: URL, site: string): boolean =>
  `.${hostname.replace(/\.$/, "")}`.endsWith(`.${site}`);
