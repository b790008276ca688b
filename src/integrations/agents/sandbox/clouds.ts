// Amazon Bedrock, Google's Vertex AI and Microsoft Foundry. Their hosts are opened, but a cloud's credentials can do much
// more than call a model, so the user has to open those.
import type { Environment } from '../../../model/ports/processes.ts';
import type { Needs } from './needs.ts';

const advice = (service: string, openings: string) => [
  `${service} needs your cloud credentials, which the sandbox hides. To give them to the agent, and so to every command that it runs, put the ones that you use in tflo.json: "sandbox": { "agent": { ${openings} } }.`,
];

export function bedrock(
  env: Environment,
  region = env.AWS_REGION || env.AWS_DEFAULT_REGION || 'us-east-1',
): Needs {
  const services = ['bedrock', 'bedrock-runtime', 'sts', 'oidc', 'portal.sso'];
  const openings =
    '"read": ["~/.aws"], "env": ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"]';
  return {
    hosts: [...services.map((name) => `${name}.${region}.amazonaws.com`), `bedrock-mantle.${region}.api.aws`],
    // This key is good for Bedrock alone.
    env: ['AWS_BEARER_TOKEN_BEDROCK'],
    advice: env.AWS_BEARER_TOKEN_BEDROCK ? [] : advice('Bedrock', openings),
  };
}

export function vertex(regions: readonly (string | undefined)[]): Needs {
  const regional = regions.flatMap((region) =>
    region ? [`${region}-aiplatform`, `aiplatform.${region}.rep`] : [],
  );
  return {
    hosts: ['aiplatform', 'oauth2', 'sts', 'iamcredentials', ...regional].map(
      (name) => `${name}.googleapis.com`,
    ),
    advice: advice('Vertex AI', '"read": ["~/.config/gcloud"], "env": ["GOOGLE_APPLICATION_CREDENTIALS"]'),
  };
}

export function foundry(resource: string | undefined): Needs {
  return {
    hosts: ['login.microsoftonline.com', ...(resource ? [`${resource}.services.ai.azure.com`] : [])],
    advice: advice('Without an API key, Foundry', '"write": ["~/.azure"], "env": ["AZURE_CLIENT_SECRET"]'),
  };
}
