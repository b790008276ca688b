// Finds the turn of a conversation that a request to the scripted model belongs to.

/**
 * `texts` are the user's messages. The first begins a turn, and so does each later one that starts with a heading, as
 * tflo's prompts do. The others are reminders. A call's id starts with `idPrefix`, which tells whose result it is.
 */
export function findTurn(texts, results) {
  const prompts = texts.filter((text, index) => index === 0 || /^#+ /.test(text));
  const idPrefix = `call_${prompts.length}_`;
  const toolResults = results.filter(({ id }) => id.includes(idPrefix));
  return { prompts, prompt: prompts.at(-1), idPrefix, toolResults };
}
