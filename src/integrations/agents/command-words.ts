// What the agent adapters share for matching commands against the `allow` and `deny` settings.

/** Patterns for the shell keywords and wrapper programs that `deny` skips to find the real command. */
export const keywords = '[!{]|if|then|elif|else|while|until|do';
export const wrappers = 'command|env|exec|nice|nohup|sudo|time|timeout|xargs';

/**
 * Splits an entry of `allow` or `deny` at spaces. Quotes are kept, because some agents match the text as
 * written.
 */
export function wordsOf(command: string): string[] {
  return command.trim().split(/\s+/);
}
