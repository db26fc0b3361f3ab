// A provider may refuse a request for one picture in it, or for old reasoning, and would refuse each later step as well.
import { sha256 } from "../base/files.ts";
import type { Message, Native } from "../store/transcript.ts";
import type { Fault } from "./faults.ts";
import { imagesIn } from "./pictures.ts";

const STALE_REASONING = /signature|encrypted.content|thinking.{0,3}block|reasoning.details/i;
const ABOUT_IMAGES = /image|vision|multi-?modal/i;
const CANNOT_SEE =
  /(not|n't|no endpoints.*) support|only supported|unknown variant|not a multi-?modal|must be a string/i;
const ABOUT_ONE_IMAGE = /\b(format|size|dimensions?|animated|mime)\b/i;
const TOO_MANY_IMAGES = /too many images|(up to|at most|maximum of) \d+ image/i;
/** How many new pictures are left out one at a time, to find the one that is refused. */
const MOST_SUSPECTS = 8;

/** What one model has made of pictures, by their files, and of reasoning, by its digest. */
export interface Verdicts {
  taken: Set<string>;
  refused: Set<string>;
}

const digestOf = ({ data }: Native): string => sha256(String(JSON.stringify(data)));
const filesIn = (messages: Message[]): string[] => [...new Set(imagesIn(messages).map(({ file }) => file))];

/** Finds, over the tries of one call, the least that must be left out, and remembers it once the model has answered. */
export class Omissions {
  /** The model has said that it takes no pictures at all. */
  blind = false;
  private reasoning: string[] = [];
  private pictures: string[] = [];
  private untried?: string[][];

  constructor(private readonly verdicts: Verdicts) {}

  omitsPicture(file: string): boolean {
    return this.blind || this.pictures.includes(file) || this.verdicts.refused.has(file);
  }

  omitsReasoning(native: Native): boolean {
    const { refused } = this.verdicts;
    return this.reasoning.length > 0 || (refused.size > 0 && refused.has(digestOf(native)));
  }

  /** Leaves out something else for the next try. Returns false if that cannot help. */
  tryAnother({ failure, body }: Fault, messages: Message[]): boolean {
    if (failure === "rejected" && this.reasoning.length === 0 && STALE_REASONING.test(body)) {
      this.reasoning = messages.flatMap((each) =>
        each.role === "assistant" && each.native ? digestOf(each.native) : [],
      );
      if (this.reasoning.length > 0) return true;
    }
    const shown = filesIn(messages).filter((file) => !this.verdicts.refused.has(file));
    // llama.cpp refuses an image with 500, and OpenRouter with 404. Others send a 400 that may not name it.
    const isUnsupported = ABOUT_IMAGES.test(body) && CANNOT_SEE.test(body);
    if (this.blind || shown.length === 0 || !(isUnsupported || failure === "rejected")) return false;
    this.blind = isUnsupported && !ABOUT_ONE_IMAGE.test(body) && this.verdicts.taken.size === 0;
    if (this.blind) return true;
    this.untried ??= this.suspects(shown, body);
    this.pictures = this.untried.shift() ?? [];
    return this.pictures.length > 0;
  }

  /** The model has answered `messages`, without what is now left out. */
  confirm(messages: Message[]): void {
    const { taken, refused } = this.verdicts;
    for (const each of [...this.reasoning, ...this.pictures]) refused.add(each);
    for (const file of filesIn(messages)) if (!this.omitsPicture(file)) taken.add(file);
  }

  /** Sets of pictures to leave out, smallest first. */
  private suspects(shown: string[], body: string): string[][] {
    const fresh = shown.filter((file) => !this.verdicts.taken.has(file));
    const singly = ABOUT_IMAGES.test(body) ? fresh.slice(-MOST_SUSPECTS).reverse() : [];
    const sets = TOO_MANY_IMAGES.test(body)
      ? [shown.slice(0, shown.length / 2), shown.slice(0, -1), shown]
      : [...singly.map((file) => [file]), fresh, shown];
    return sets.filter((set, index) => set.length > 0 && set.join() !== sets[index - 1]?.join());
  }
}
