// Limits, in characters, that several features share.
/** For the note that a person adds to an answer. */
export const maxNoteLength = 10_000;

/** For each piece of memory from earlier tickets that goes into a prompt. */
export const maxMemoryLength = 4000;
