/** The longest delay that a timer takes. */
const LONGEST_MS = 2 ** 31 - 1;

/** Calls `action` after that many seconds, or never when they are 0 or not given. */
export function timeLimit(
  seconds: number | undefined,
  action: () => void,
): ReturnType<typeof setTimeout> | undefined {
  return seconds ? setTimeout(action, Math.min(seconds * 1000, LONGEST_MS)) : undefined;
}

/** Whether `event` happens within that many seconds. Leaves no timer behind. */
export function within(seconds: number, event: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(false), Math.min(seconds * 1000, LONGEST_MS));
    const happened = () => {
      clearTimeout(timer);
      resolve(true);
    };
    event.then(happened, happened);
  });
}
