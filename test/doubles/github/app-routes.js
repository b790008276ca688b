// The GitHub double's route for apps. An app is `{ isPrivate: true }`, or has an `owner`, which is a `user`,
// an `organisation` or an `enterprise`.
import { notFound, ok } from './replies.js';
import { userShape } from './shapes.js';

export const appRoutes = { 'GET /apps/{app_slug}': getApp };

const times = { created_at: '2020-01-01T00:00:00Z', updated_at: '2020-01-01T00:00:00Z' };

function getApp({ apps, params: { app_slug: slug } }) {
  const { isPrivate, owner = { organisation: 'vendor' } } = apps.get(`${slug}[bot]`) ?? {};
  if (isPrivate) return notFound();
  const url = `https://github.com/apps/${slug}`;
  return ok({
    id: 1,
    node_id: 'A_1',
    slug,
    name: slug,
    description: null,
    owner: ownerShape(owner),
    external_url: url,
    html_url: url,
    permissions: { contents: 'write', issues: 'write', pull_requests: 'write' },
    events: [],
    ...times,
  });
}

function ownerShape({ user, organisation, enterprise: slug }) {
  if (user) return userShape(user);
  if (organisation) return { ...userShape(organisation), type: 'Organization' };
  const url = `https://github.com/enterprises/${slug}`;
  return { id: 1, node_id: 'E_1', slug, name: slug, html_url: url, avatar_url: url, ...times };
}
