/** Gives a function that starts each piece of work only when all the earlier ones have ended, however they end. */
export function oneAtATime(): <Done>(work: () => Promise<Done>) => Promise<Done> {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const done = last.then(work);
    last = done.catch(() => {});
    return done;
  };
}
