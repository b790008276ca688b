// Fills the folder that is one process's own, and works out the command and the variables that lead there.
import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Mount } from '../../../model/sandbox.ts';
import { mountAt, statOf, traceLinks } from '../mounts.ts';
import type { Policy } from '../policy.ts';
import { absolutePathsIn } from '../user-paths.ts';
import { buildMirror, relocate } from './mirror.ts';
import { gitWrapper, mktempWrapper, quote } from './wrappers.ts';

export function writePrivateFiles(
  folder: string,
  policy: Policy,
): Pick<Policy, 'command' | 'env'> & { mirror: string } {
  const [mirror, bin, tmp] = [path.join(folder, 'root'), path.join(folder, 'bin'), path.join(folder, 'tmp')];
  const { mounts } = policy;
  const moved = (text: string) => relocate(text, mirror, mounts);
  const env = Object.fromEntries(
    Object.entries(policy.env).map(([name, value]) => [name, value.split(':').map(moved).join(':')]),
  );
  const PATH = [bin, env.PATH].filter(Boolean).join(':');
  const home = traceLinks(policy.env.HOME || homedir()).realPath;

  // Agents start login shells, in which macOS moves its own folders to the front of PATH.
  const profiles = ['.zprofile', '.bash_profile']
    .map((name): Mount => ({ kind: 'file', path: path.join(home, name), content: `PATH=${quote(PATH)}\n` }))
    .filter((profile) => mountAt(mounts, profile.path)?.kind === 'temporary');
  for (const each of [bin, tmp]) mkdirSync(each, { recursive: true });
  buildMirror(mirror, [...mounts, ...profiles]);

  const [program = '', ...args] = policy.command;
  const isGit = path.basename(program) === 'git';
  const onPath = absolutePathsIn(policy.env.PATH).map((each) => path.join(each, 'git'));
  const git = isGit ? program : onPath.find((file) => statOf(file)?.isFile());
  if (git) writeFileSync(path.join(bin, 'git'), gitWrapper(git, bin, mirror), { mode: 0o755 });
  writeFileSync(path.join(bin, 'mktemp'), mktempWrapper, { mode: 0o755 });

  // Seatbelt does not count Java's IPv6 form of 127.0.0.1 as localhost.
  const forJava = `-Djava.net.preferIPv4Stack=true -Djava.io.tmpdir=${tmp} -Duser.home=${mirror}${home}`;
  return {
    mirror,
    command: [isGit ? path.join(bin, 'git') : program, ...args.map(moved)],
    env: {
      ...env,
      ...{ PATH, HOME: mirror + home, TMPDIR: tmp },
      // zsh, Apple's developer tools, Claude Code and Java ignore TMPDIR.
      ...{ TMPPREFIX: path.join(tmp, 'zsh'), xcrun_db: path.join(tmp, 'xcrun_db'), CLAUDE_CODE_TMPDIR: tmp },
      JAVA_TOOL_OPTIONS: [forJava, env.JAVA_TOOL_OPTIONS].filter(Boolean).join(' '),
    },
  };
}
