// A scripted model on loopback, for real agent programs to talk to. It chooses its reply from the request's
// content and not from the order of requests, because agents retry, make extra calls and run in parallel.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { anthropic } from './model-anthropic.js';
import { chat } from './model-chat.js';
import { gemini } from './model-gemini.js';
import { responses } from './model-responses.js';

const protocols = [anthropic, responses, gemini, chat];
const key = 'sk-made-up-key-for-the-scripted-model';

/**
 * `script({ prompt, prompts, model, body })` is called once for each turn of a conversation, may be async, and returns
 * a plan. `prompts` ends with this turn's. The model then does these, in this order:
 *
 *   read: ['path']                 reads files; paths are absolute, or from the agent's folder
 *   write: { path: 'content' }     writes files
 *   run: ['command']               runs shell commands
 *   call: [['tool', {}]]           calls other tools, except under Codex
 *
 * and ends with one of:
 *
 *   answer: {}                     the structured answer
 *   prose: 'text'                  plain text, however often the agent asks for more
 *   status: 429                    an HTTP error, with `message` and `retryAfterSeconds` if given
 *   usageLimitUntil: Date          a usage limit; the agent's login must be a subscription
 *
 * With `stalls: true` it never replies.
 *
 * `requests` has `{ conversation, prompt, prompts, model, tools, toolResults, body }` for each request, with the
 * results of that turn only. If the script throws, the agent gets a 400, and `close()` rejects with the error.
 */
export async function startModel(script) {
  const requests = [];
  const plans = new Map();
  const errors = [];

  async function serve(request, response) {
    const protocol = protocols.find((candidate) => candidate.serves(request));
    if (!protocol) return response.writeHead(404).end();
    if (protocol.keyOf(request) !== key) return protocol.refuse(response, { status: 401 });
    try {
      const turn = protocol.read(request, JSON.parse(await text(request)));
      if (turn.isSideCall) return protocol.reply(response, turn, { prose: 'OK' });
      requests.push(turn);
      const planKey = JSON.stringify([turn.conversation, turn.prompts]);
      if (!plans.has(planKey)) plans.set(planKey, script(turn));
      const plan = await plans.get(planKey);
      if (!plan.stalls) protocol.reply(response, turn, plan);
    } catch (error) {
      if (request.complete) errors.push(error);
      protocol.refuse(response, { status: 400, message: `The scripted model failed: ${error.message}` });
    }
  }

  const server = createServer(serve);
  // Agents also use this server as their proxy, so a call to any other host is refused here.
  const refusedHosts = [];
  server.on('connect', (request, socket) => {
    refusedHosts.push(request.url);
    socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    key,
    requests,
    refusedHosts,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
      if (errors.length > 0) throw errors[0];
    },
  };
}
