/** The longest prompt that the manual allows, in characters, whatever the ticket holds. */
export const maxPromptLength = 380_000;
