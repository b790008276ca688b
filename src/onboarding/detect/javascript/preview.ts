// Finds the script that serves a web project, for the gate's screenshots.
import { splitAtAnd } from '../../../support/shell.ts';
import { scriptCommand, type Package } from './package.ts';

/** Development servers, each with the flags that give it its port. Create React App reads `PORT`, which tflo sets. */
const servers: [command: RegExp, flags: string][] = [
  [/^vite( dev| serve)?( -|$)/, '--port {port} --strictPort'],
  [
    /^(next( dev)?( -|$)|(astro|nuxt|nuxi|react-router|vitepress) dev|remix vite:dev|gatsby develop)/,
    '--port {port}',
  ],
  [/^(ng|vue-cli-service|webpack) serve|^webpack-dev-server|^docusaurus start/, '--port {port}'],
  [/^eleventy .*--serve/, '--port={port}'],
  [/^react-scripts start/, ''],
];

export function detectPreview(pkg: Package): { run: string; pages: string[] } | undefined {
  for (const script of ['dev', 'start', 'serve', 'develop']) {
    const command = splitAtAnd(pkg.scripts.get(script) ?? '')
      ?.at(-1)
      ?.filter((word) => !/^(\w+=|cross-env$)/.test(word));
    const flags = servers.find(([pattern]) => pattern.test(command?.join(' ') ?? ''))?.[1];
    if (flags !== undefined) return { run: scriptCommand(pkg, script, flags), pages: ['/'] };
  }
  return undefined;
}
