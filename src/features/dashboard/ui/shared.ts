import { useLayoutEffect, useState } from "preact/hooks";

/** A value that several components follow. */
export class Shared<Value> {
  private readonly listeners = new Set<(value: Value) => void>();

  constructor(public value: Value) {}

  set(value: Value): void {
    this.value = value;
    for (const listener of this.listeners) listener(value);
  }

  /** Returns how to stop. */
  listen(listener: (value: Value) => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }
}

export function useShared<Value>(shared: Shared<Value>): Value {
  const [, setValue] = useState(shared.value);
  useLayoutEffect(() => shared.listen(setValue), [shared]);
  return shared.value;
}

/** Is set when the owner signs out, in any tab. That leaves no draft behind. */
export const signOuts = new Shared(undefined);
signOuts.listen(() => sessionStorage.clear());

const keptValues = new Map<string, Shared<unknown>>();

/** A value that outlives its page and a reload, in this tab alone. For what was typed or chosen, and is JSON. */
export function kept<Value>(key: string, initial: Value): Shared<Value> {
  const known = keptValues.get(key);
  if (known) return known as Shared<Value>;
  const shared = new Shared<Value>(JSON.parse(sessionStorage.getItem(key) ?? "null") ?? initial);
  shared.listen((value) => {
    try {
      sessionStorage.setItem(key, JSON.stringify(value));
    } catch {
      // A paste past the storage's quota lasts until a reload, and nothing older comes back in its place.
      sessionStorage.removeItem(key);
    }
  });
  signOuts.listen(() => shared.set(initial));
  keptValues.set(key, shared as Shared<unknown>);
  return shared;
}
