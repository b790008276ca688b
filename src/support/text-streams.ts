// Processes a program's output as it arrives, in bounded memory.
import { redact } from './secrets.ts';

interface TextSink {
  write(text: string): void;
  end(): void;
}

/** A secret of up to this length is hidden even if it is split between chunks. */
const maxSecretLength = 4096;

/** Passes text on without secrets. It holds back an unfinished line, which may end in the start of one. */
export function createRedactor(emit: (text: string) => void): TextSink {
  let pending = '';
  return {
    write(chunk) {
      const text = redact(pending + chunk);
      let cut = Math.max(text.lastIndexOf('\n') + 1, text.length - maxSecretLength);
      if (isLowSurrogate(text, cut)) cut--;
      pending = text.slice(cut);
      if (cut > 0) emit(text.slice(0, cut));
    },
    end() {
      if (pending) emit(pending);
      pending = '';
    },
  };
}

/** Calls `onLine` with each whole line, without its line ending and cut at `maxLength`. */
export function splittingLines(maxLength: number, onLine: (line: string) => void): TextSink {
  let line = '';
  const add = (text: string) => {
    if (line.length < maxLength) line += text.slice(0, maxLength - line.length);
  };
  const finish = () => {
    const whole = line.endsWith('\r') ? line.slice(0, -1) : line;
    line = '';
    onLine(whole);
  };
  return {
    write(text) {
      let start = 0;
      for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', start)) {
        add(text.slice(start, end));
        finish();
        start = end + 1;
      }
      add(text.slice(start));
    },
    end() {
      if (line) finish();
    },
  };
}

/** Keeps the last `maxLength` characters in a ring buffer. Strings would let a flood of output grow the heap. */
export function createTailBuffer(maxLength: number) {
  const ring = Buffer.allocUnsafe(maxLength * 2);
  let offset = 0;
  let hasWrapped = false;
  return {
    write(text: string) {
      for (let rest = text.slice(-maxLength); rest;) {
        const bytes = ring.write(rest, offset, 'utf16le');
        rest = rest.slice(bytes / 2);
        offset = (offset + bytes) % ring.length;
        hasWrapped ||= offset === 0;
      }
    },
    /** Returns the kept text, and empties the buffer. */
    take() {
      const text = (hasWrapped ? ring.toString('utf16le', offset) : '') + ring.toString('utf16le', 0, offset);
      const isCut = hasWrapped && isLowSurrogate(text, 0);
      offset = 0;
      hasWrapped = false;
      return isCut ? text.slice(1) : text;
    },
  };
}

/** Whether a cut at `index` would split a surrogate pair. */
function isLowSurrogate(text: string, index: number): boolean {
  return (text.charCodeAt(index) & 0xfc00) === 0xdc00;
}
