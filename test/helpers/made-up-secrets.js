// Generates secrets while the tests run, so that no scanner finds one in this repository.
import { createHash, generateKeyPairSync } from 'node:crypto';

export const randomLookingText = (seed, length = 24) =>
  createHash('sha512').update(seed).digest('base64').replace(/\W/g, '').slice(0, length);

export const gitHubToken = (seed) => ['ghp', randomLookingText(seed, 36)].join('_');

export const privateKey = () =>
  generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem' });
