// A `command` agent that follows a plan of the scripted model's kind: `node planned-command.js FOLDER`
// reads FOLDER/plan.json, and leaves its prompt in FOLDER/prompt.
import { execSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';

const folder = process.argv[2];
const plan = JSON.parse(readFileSync(path.join(folder, 'plan.json'), 'utf8'));
writeFileSync(path.join(folder, 'prompt'), await text(process.stdin));

function refusal() {
  if (plan.login === 'none') return 'Not logged in. Please log in first.';
  if (plan.status) return `API Error: ${plan.status} {"type":"error"}`;
  if (!plan.usageLimitUntil) return undefined;
  const time = new Date(plan.usageLimitUntil).toLocaleTimeString('en-US', { timeStyle: 'short' });
  return `You've hit your limit · resets ${time} (${process.env.TZ})`;
}

if (refusal()) {
  console.error(refusal());
  process.exitCode = 1;
} else if (plan.stalls) {
  setTimeout(() => {}, 100_000);
} else {
  for (const [file, content] of Object.entries(plan.write ?? {})) {
    console.log(`Write ${file}`);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, content);
  }
  for (const command of plan.run ?? []) execSync(command, { stdio: 'inherit' });
  console.log(plan.prose ?? JSON.stringify({ ...plan.answer, usage: { tokens: 120, usd: 0.01 } }));
}
