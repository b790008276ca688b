/** The shell's words, and the programs, that `deny` looks past to the command behind them. As patterns. */
export const keywords = '[!{]|if|then|elif|else|while|until|do';
export const wrappers = 'command|env|exec|nice|nohup|sudo|time|timeout|xargs';

/** The words of an entry in `allow` or `deny`. */
export function wordsOf(command: string): string[] {
  return command.trim().split(/\s+/);
}
