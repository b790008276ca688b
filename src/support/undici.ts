// undici is CommonJS, and the build gives `import()` of such a package no named exports. This file has them.
export { fetch, ProxyAgent } from 'undici';
