// tflo puts a tag in the environment of each process that it starts, so that it can find and stop that
// process and its descendants later, even after a crash.
import { randomBytes } from 'node:crypto';

/** Holds tags separated by spaces, so that a tflo which a check starts also keeps the outer tflo's tag. */
export const processTagsVariable = 'TFLO_MARKERS';

export function newRandomId(): string {
  return randomBytes(8).toString('hex');
}

export function withProcessTag(env: Record<string, string>, tag: string): Record<string, string> {
  return { ...env, [processTagsVariable]: [...splitProcessTags(env[processTagsVariable]), tag].join(' ') };
}

export function splitProcessTags(list = ''): string[] {
  return list.split(' ').filter(Boolean);
}

/** Tags nest like paths. Returns whether `tag` is `parentTag` itself or lies below it. */
export function isTagWithin(tag: string, parentTag: string): boolean {
  return tag === parentTag || tag.startsWith(`${parentTag}/`);
}
