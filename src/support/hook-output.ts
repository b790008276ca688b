// A pre-push hook that refuses often quotes the secret that it found, so its output stays on this machine.

const refusalPrefix = 'The pre-push hook refused the push';

export function prePushRefusal(branch: string, output: string): string {
  return `${refusalPrefix} of ${branch}:\n${output}`;
}

/** Cuts `text` off where such a refusal begins to quote the hook. */
export function withoutHookOutput(text: string): string {
  const start = text.indexOf(`${refusalPrefix} of `);
  return start === -1
    ? text
    : `${text.slice(0, start)}${refusalPrefix}. Its output stayed on the machine that ran it.`;
}
