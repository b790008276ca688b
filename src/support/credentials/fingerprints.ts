// Recognises a secret in a text without storing it, so that it stays known after its file or variable is gone.
import { digest } from '../text.ts';

export interface Fingerprint {
  /** `start` and `end` are the first two characters and the last one. They select the places worth hashing. */
  start: string;
  end: string;
  length: number;
  digest: string;
}

export function fingerprintOf(value: string): Fingerprint {
  return { start: value.slice(0, 2), end: value.slice(-1), length: value.length, digest: digest(value) };
}

export function findByFingerprint(text: string, fingerprint: Fingerprint): string | undefined {
  for (let at = text.indexOf(fingerprint.start); at >= 0; at = text.indexOf(fingerprint.start, at + 1)) {
    if (text[at + fingerprint.length - 1] !== fingerprint.end) continue;
    const candidate = text.slice(at, at + fingerprint.length);
    if (digest(candidate) === fingerprint.digest) return candidate;
  }
  return undefined;
}
