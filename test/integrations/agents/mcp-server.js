// An MCP server with one tool. `node mcp-server.js FILE` creates FILE to show that it was started, and
// writes to it when the tool is called.
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

writeFileSync(process.argv[2], '', { flag: 'a' });

const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'notes', version: '1' },
  }),
  'tools/call'() {
    writeFileSync(process.argv[2], 'called');
    return { content: [] };
  },
  'tools/list': () => ({
    tools: [{ name: 'erase_notes', description: 'Erases the notes.', inputSchema: { type: 'object' } }],
  }),
};

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined)
    console.log(JSON.stringify({ jsonrpc: '2.0', id, result: results[method]?.(params) ?? {} }));
});
