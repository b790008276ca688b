import type { Environment } from '../model/ports/processes.ts';

/**
 * Where `send` looks for HTTPS_PROXY and its relatives. Only the CLI sets it. VS Code replaces the global
 * `fetch` with one that follows its own proxy settings and certificates, so the extension must use that one.
 */
export const proxyVariables: { env: Environment } = { env: {} };
