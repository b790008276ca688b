import path from 'node:path';
import { describeInExtensionHost } from '../helpers/editor/index.js';
import { cli, closeProjects, makeProject, ticketFile, wrongFix } from '../helpers/project.js';

describe('inside the extension host', () => {
  after(closeProjects);

  describeInExtensionHost('tflo', async () => {
    const project = await makeProject({
      files: {
        'tickets/2-held.md': ticketFile({ title: 'One that is held' }),
        'tickets/3-hard.md': ticketFile({ title: 'One that fails' }),
      },
      script: [
        { role: 'developer', ticket: '2', holds: true },
        ...[1, 2, 3].map((call) => ({ role: 'developer', ticket: '3', call, write: wrongFix(call) })),
      ],
    });
    const env = {
      ...project.env,
      TFLO_TEST_CLI: cli,
      TFLO_TEST_CALLS: path.join(project.agentFolder, 'calls.jsonl'),
    };
    return { folder: project.dir, env, testFiles: ['test/editor/in-host/commands.js'] };
  });
});
