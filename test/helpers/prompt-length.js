/** What docs/playbooks.md promises, in characters, whatever the ticket holds. */
export const maxPromptLength = 380_000;
