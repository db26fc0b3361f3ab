import { randomBytes } from "node:crypto";
import { statfsSync } from "node:fs";
import { type FileHandle, open, rm } from "node:fs/promises";
import { join } from "node:path";

/** Enough for some turns. */
const RESERVE_BYTES = 4 * 2 ** 20;
const BLOCK_BYTES = 2 ** 18;

/**
 * Disk space that is given up when the disk is full, so that Limpet can say so and be told what to remove.
 * It is an open file without a name: no backup or sync meets it, and it goes with the process.
 */
export class Reserve {
  /** It has been given up, and there has not been room for it since. */
  isSpent = false;
  private file?: FileHandle;
  private step: Promise<unknown> = Promise.resolve();

  constructor(private readonly folder: string) {}

  /** Gives it up if the disk is full, and takes it if there is room. A quota shows only as a write that `hasFailed`. */
  adjust({ hasFailed = false } = {}): Promise<unknown> {
    return this.inTurn(async () => {
      const { bavail, blocks, bsize } = statfsSync(this.folder);
      // Some network file systems report no size.
      const [free, total] = blocks > 0 ? [bavail * bsize, blocks * bsize] : [Infinity, Infinity];
      const bytes = Math.min(RESERVE_BYTES, total / 4);
      if (hasFailed || free < BLOCK_BYTES) {
        this.isSpent = true;
        await this.release();
      } else if (!this.file && free > 2 * bytes) await this.take(bytes);
    });
  }

  close(): Promise<unknown> {
    return this.inTurn(() => this.release());
  }

  /** It never rejects: a reserve that cannot be had now is tried for again. */
  private inTurn(work: () => Promise<void>): Promise<unknown> {
    this.step = this.step.then(work).catch(() => undefined);
    return this.step;
  }

  private async take(bytes: number): Promise<void> {
    const path = join(this.folder, "reserve");
    const file = await open(path, "w", 0o600);
    try {
      await rm(path);
      // Zeros would take no room on a disk that compresses. Twice the size shows that more is free than was given up.
      const block = randomBytes(BLOCK_BYTES);
      for (let left = this.isSpent ? 2 * bytes : bytes; left > 0; left -= block.length) await file.appendFile(block);
      await file.truncate(bytes);
      [this.file, this.isSpent] = [file, false];
    } finally {
      if (this.file !== file) await file.close();
    }
  }

  private async release(): Promise<void> {
    await this.file?.close();
    this.file = undefined;
  }
}
