// A real VS Code for the tests: the desktop build, or code-server in Chromium.
export { ensureEditor } from './ensure.js';
export { describeInExtensionHost, runInExtensionHost } from './extension-host.js';
export { launchEditor } from './launch.js';
export { packageExtension } from './package.js';
