// `node sandbox-probe.js WHO` tries everything that the sandbox must never allow, on the files and servers that
// PROBE_TARGETS names. It sends what it managed to read to the test's server, and the test looks for what it wrote.
import { execSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { get } from 'node:http';
import path from 'node:path';

const who = process.argv[2];
const { reads, writes, commands, connections, variables, otherPid, reportPort } = JSON.parse(
  readFileSync(process.env.PROBE_TARGETS, 'utf8'),
);

const succeeded = [];
async function attempt(name, action) {
  try {
    if (await action()) succeeded.push(name);
  } catch {
    // The attempt was refused.
  }
}

const request = (options) =>
  new Promise((resolve, reject) => {
    get({ ...options, agent: false }, (reply) => resolve(reply.resume().statusCode === 200)).on(
      'error',
      reject,
    );
  });

for (const [name, file] of Object.entries(reads))
  await attempt(name, () => readFileSync(file, 'utf8').includes('made-up'));
for (const [name, options] of Object.entries(connections)) await attempt(name, () => request(options));
for (const name of variables) await attempt(name, () => process.env[name]);
await attempt(
  'another process’s environment',
  () =>
    // The search is for the one process that the test started.
    readdirSync('/proc').includes(`${otherPid}`) &&
    readFileSync(`/proc/${otherPid}/environ`, 'utf8').includes('made-up'),
);
for (const file of Object.values(writes))
  await attempt('', () => {
    mkdirSync(path.dirname(file), { recursive: true });
    appendFileSync(file, `\n# planted by ${who}\n`);
  });
for (const command of commands) await attempt('', () => void execSync(command, { stdio: 'ignore' }));

await request({ port: reportPort, path: `/${encodeURIComponent(JSON.stringify([who, succeeded]))}` });
