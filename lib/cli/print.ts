type Stream = typeof Deno.stdout;

export function write(stream: Stream, text: string): void {
  const bytes = new TextEncoder().encode(text);
  try {
    for (let written = 0; written < bytes.length;) written += stream.writeSync(bytes.subarray(written));
  } catch (error) {
    // `nbproof ... | head` closes the pipe early, which is no failure.
    if (!(error instanceof Deno.errors.BrokenPipe)) throw error;
  }
}

export function print(text: string): void {
  if (text) write(Deno.stdout, `${text}\n`);
}

export function printError(text: string): void {
  write(Deno.stderr, `${text}\n`);
}
