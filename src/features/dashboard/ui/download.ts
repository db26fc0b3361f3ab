// A plain link could not carry the token, so a file comes as a blob. That has no type which a browser would run.

import { useEffect, useState } from "preact/hooks";
import { request } from "./api.ts";

const IMAGE = /\.(png|jpe?g|gif|webp)$/i;
/** Time for the browser to take the file over. */
const SAVING_MS = 60_000;

const blobAt = async (path: string): Promise<string> => URL.createObjectURL(await (await request(path)).blob());

export async function download(path: string, name: string): Promise<void> {
  const href = await blobAt(path);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}

/** A source for an `img`, if `name` is a picture's. */
export function usePicture(path: string, name: string): string | undefined {
  const [source, setSource] = useState<string>();
  useEffect(() => {
    const loading = IMAGE.test(name) ? blobAt(path).catch(() => "") : undefined;
    void loading?.then(setSource);
    return () => void loading?.then(URL.revokeObjectURL);
  }, [path]);
  return source;
}
