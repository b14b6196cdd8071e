/** `make`, called once for each key for as long as the key lives. */
export function remembered<Key extends object, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    const value = known.get(key) ?? make(key);
    known.set(key, value);
    return value;
  };
}

/** A server runs for days, so what is remembered must not grow without end. */
const MOST_TEXTS = 20_000;

/** `make`, called once for each text. */
export function rememberedByText<Value>(make: (text: string) => Value): (text: string) => Value {
  const known = new Map<string, Value>();
  return (text) => {
    const value = known.get(text);
    if (value !== undefined) return value;
    if (known.size > MOST_TEXTS) known.clear();
    return known.set(text, make(text)).get(text)!;
  };
}
