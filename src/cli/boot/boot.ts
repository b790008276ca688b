#!/usr/bin/env node
// The file that Node runs. It loads the real program, with whatever V8 compiled of it the last time.
import path from 'node:path';
import { tfloHome } from '../../support/home.ts';
import { createLoader } from './chunks.ts';
import { readCodeCache, writeCodeCache, type Compiled } from './code-cache.ts';
import { keepYoungSpaceSmall } from './young-space.ts';

const misused = 2;
const command = process.argv.slice(2).find((word) => !word.startsWith('-')) ?? 'help';
// Each command has its own, since V8 keeps only the functions that have run.
const file = /^[a-z-]{1,20}$/.test(command) && path.join(tfloHome(process.env), 'compiled', command);
const stamp = `${TFLO_BUILD} ${process.version} ${process.arch}`;
const known: Compiled = file ? readCodeCache(file, stamp) : new Map();
const loader = createLoader(path.join(__dirname, 'chunks'), known);
const lastMemo = known.get('memo')?.toString();
const memo = { text: lastMemo };

// These end before it has grown.
if (!['help', 'status'].includes(command)) keepYoungSpaceSmall();

process.on('exit', (exitCode) => {
  if (!file || exitCode === misused || (!loader.hasCompiled() && memo.text === lastMemo)) return;
  writeCodeCache(file, stamp, () => new Map(loader.compiled()).set('memo', Buffer.from(memo.text ?? '')));
});
const { main } = loader.load('main.cjs') as typeof import('../main.ts');
// Whatever acts on a ticket checks the settings itself.
void main(['status', 'log'].includes(command) ? memo : undefined);
