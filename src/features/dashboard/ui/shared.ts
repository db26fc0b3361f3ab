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
