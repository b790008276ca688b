// Prices recorded requests as Anthropic's service would, at its list prices.
import { createHash } from 'node:crypto';

const usdPerMillionInputTokens = { haiku: 1, sonnet: 3, opus: 5 };
const timesInputPrice = { cached: 0.1, fresh: 1.25, output: 5 };
const charactersPerToken = 4;

const asBlocks = (content) =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);
const asText = (block) =>
  JSON.stringify(block, (key, value) => (key === 'cache_control' ? undefined : value));

/** The blocks of a request, in the order in which the cache reads them. The billing header is no part of the prompt. */
function blocksOf({ tools = [], system, messages }) {
  return [
    ...tools,
    ...asBlocks(system).filter(({ text }) => !text.startsWith('x-anthropic-billing-header')),
    ...messages.flatMap(({ role, content }) => asBlocks(content).map((block) => ({ role, ...block }))),
  ].map(asText);
}

/**
 * Returns `{ cached, fresh, output }` in dollars for each request. A block is cached if an earlier request to the same
 * model began with the same blocks, up to and including that one.
 */
export function priceRequests(requests) {
  const beginnings = new Set();
  return requests.map(({ model, body, reply }) => {
    const characters = { cached: 0, fresh: 0, output: asText(reply.input ?? reply.text).length };
    const hash = createHash('sha256').update(model);
    for (const block of blocksOf(body)) {
      const beginning = hash.update(block).copy().digest('hex');
      characters[beginnings.has(beginning) ? 'cached' : 'fresh'] += block.length;
      beginnings.add(beginning);
    }
    const usdPerCharacter =
      usdPerMillionInputTokens[/haiku|sonnet|opus/.exec(model)[0]] / 1e6 / charactersPerToken;
    return Object.fromEntries(
      Object.entries(characters).map(([kind, count]) => [
        kind,
        count * usdPerCharacter * timesInputPrice[kind],
      ]),
    );
  });
}
