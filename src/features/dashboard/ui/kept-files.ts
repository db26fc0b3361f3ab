// Session storage holds only text, so attached files outlive a reload in IndexedDB, under keys that their tab keeps.

import { DAY_MS } from "../../../base/duration.ts";
import { kept, signOuts } from "./shared.ts";

/** A tab that is closed cannot take its files along. */
const ABANDONED_AFTER_MS = 7 * DAY_MS;

/** Each is the time when its file was attached. */
const keys = kept<number[]>("attached", []);
const keyOf = new WeakMap<File, number>();

const resultOf = <Result>(request: IDBRequest<Result>): Promise<Result> =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

const database = (async () => {
  const opening = indexedDB.open("limpet");
  opening.onupgradeneeded = () => opening.result.createObjectStore("files");
  return resultOf(opening);
})();

/** Where the browser refuses storage, a file lasts until a reload. */
const inStore = <Result>(ask: (store: IDBObjectStore) => IDBRequest<Result>): Promise<Result | undefined> =>
  database
    .then((opened) => resultOf(ask(opened.transaction("files", "readwrite").objectStore("files"))))
    .catch(() => undefined);

void inStore((store) => store.delete(IDBKeyRange.upperBound(Date.now() - ABANDONED_AFTER_MS)));
signOuts.listen(() => inStore((store) => store.clear()));

export function keepFile(file: File): void {
  const key = Math.max(Date.now(), (keys.value.at(-1) ?? 0) + 1);
  keyOf.set(file, key);
  keys.set([...keys.value, key]);
  void inStore((store) => store.put(file, key));
}

export function dropFile(file: File): void {
  const key = keyOf.get(file) ?? 0;
  keys.set(keys.value.filter((each) => each !== key));
  void inStore((store) => store.delete(key));
}

export async function keptFiles(): Promise<File[]> {
  const found = keys.value.map(async (key) => {
    const file = await inStore<File | undefined>((store) => store.get(key));
    if (file) keyOf.set(file, key);
    return file ?? [];
  });
  return (await Promise.all(found)).flat();
}
