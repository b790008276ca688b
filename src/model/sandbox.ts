// The `sandbox` setting, and the types that describe what a sandboxed process may touch and what it was denied.
import * as z from 'zod';
import { text } from './playbook-settings.ts';

const host = text
  .regex(
    /^(\*\.)?[a-z\d_]([\w.-]*[a-z\d])?(:\d{1,5})?$/i,
    'must be a host without https:// or a path, such as "example.com", "*.example.com" or "example.com:8443"',
  )
  .refine(
    (name) => !/^(localhost|127\.0\.0\.1)(:|$)/i.test(name),
    'is this machine, so put its port in "sandbox.ports" instead',
  );

/** A port entry that ends like this opens, for each worktree, that port plus its `TFLO_SLOT`. */
export const slotSuffix = '+slot';

const portMistake =
  'must be a port, such as 5432, or a port to which TFLO_SLOT is added, such as "5432+slot"';
const port = z.union(
  [z.int().min(1).max(65_535), z.string().regex(/^[1-9]\d{3,4}\+slot$/, portMistake)],
  portMistake,
);

const variable = text.regex(/^[^=\s]+$/, 'must be the name of a variable, without its value');

const openings = {
  read: z.array(text).default([]).describe('More files and folders that may be read, such as "~/datasets".'),
  write: z.array(text).default([]).describe('More files and folders that may be read and written.'),
  hosts: z.array(host).default([]).describe('More hosts that may be reached, such as "*.example.com".'),
  ports: z
    .array(port)
    .default([])
    .describe('Ports of this machine’s localhost. "5432+slot" adds the worktree’s TFLO_SLOT.'),
  sockets: z.array(text).default([]).describe('Unix sockets that may be connected to.'),
  env: z
    .array(variable)
    .default([])
    .describe('Variables that are passed on although they hold a credential.'),
};

const openingsSchema = z.strictObject(openings);

export const sandboxSetting = z.union(
  [
    z.boolean(),
    openingsSchema.extend({
      agent: openingsSchema.optional().describe('The same, for agents only, such as a custom agent’s key.'),
    }),
  ],
  'must be false, or an object with "read", "write", "hosts", "ports", "sockets" or "env"',
);

export type SandboxSetting = z.infer<typeof sandboxSetting>;

/** An opening is something that the sandbox allows on top of its defaults. */
export type Openings = z.infer<typeof openingsSchema>;

export const noOpenings: Openings = { read: [], write: [], hosts: [], ports: [], sockets: [], env: [] };

/** Says what a path looks like from inside the sandbox. For each path, the deepest mount at or above it decides. */
export type Mount =
  /** The machine's own file or folder, or else `source` in its place. It is skipped if that does not exist. */
  | { kind: 'read' | 'write'; path: string; source?: string }
  /** An empty, writable folder that is discarded when the process ends. */
  | { kind: 'temporary'; path: string }
  /** An empty file or folder that cannot be written. */
  | { kind: 'hidden'; path: string }
  /** A file with this content. Changes to it never leave the sandbox. */
  | { kind: 'file'; path: string; content: string | Uint8Array }
  | { kind: 'link'; path: string; target: string };

/** What one process needs on top of the sandbox's defaults, such as an agent's login and its model's address. */
export interface Access {
  mounts?: readonly Mount[];
  /** Hosts in the form of the `hosts` setting. `localhost:PORT` opens one of this machine's ports. */
  hosts?: readonly string[];
  /** More hosts, which are refused if their address is this machine's. */
  remoteHosts?: readonly string[];
  /** Variables that are passed on although they hold a credential. */
  env?: readonly string[];
  /** Files that its command line or its settings name. A script is shown with its installation, and no credential is. */
  programs?: readonly string[];
  /** Allows every host that has a public address. */
  web?: boolean;
}

/** Something that a process tried and the sandbox refused. */
export interface Denial {
  /** The list of the `sandbox` setting in which `target` would have to be. */
  setting: keyof Openings;
  /** A path, a host, a port number or a variable's name. */
  target: string;
  /** Allowing it would expose a credential, or let the process out of the sandbox. */
  isCredential: boolean;
  /** A connection to some port was refused, and this port is one on which the machine listens. */
  isGuess?: boolean;
  /** For a port, the `TFLO_SLOT` of the process, from which it may have chosen that port. */
  slot?: number;
}
