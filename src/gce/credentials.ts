import type { AuthClient, JWTInput } from 'google-auth-library';
import { dig, digText, isRecord, parseJson } from '../support/collections.js';
import { abortable } from '../support/deadline.js';
import type { Environment } from '../support/environment.js';
import { DumpError, messageOf, systemCode } from '../support/errors.js';
import { readText } from '../support/files.js';
import type { AgentFor } from '../support/http.js';
import { isTransientStatus, networkFailure, RequestFailure } from '../support/request-failure.js';
import { excerpt } from '../support/text.js';

const HOW_TO_LOG_IN =
  'Run `gcloud auth application-default login`, point GOOGLE_APPLICATION_CREDENTIALS at a key file, or set CLOUDSDK_AUTH_ACCESS_TOKEN.';

export type AuthHeaders = Record<string, string>;

export interface Credentials {
  headers(signal: AbortSignal): Promise<AuthHeaders>;
  /** Forgets a token that the server refused. Returns whether `headers` may now give a better one. */
  discard(refused: AuthHeaders): boolean;
}

/** `CLOUDSDK_AUTH_ACCESS_TOKEN`, else Application Default Credentials. Nothing is looked up before the first use. */
export function createCredentials(env: Environment, agentFor: AgentFor): Credentials {
  const token = env.CLOUDSDK_AUTH_ACCESS_TOKEN?.trim();
  if (!token) return defaultCredentials(env, agentFor);
  return {
    headers: () => {
      if (/^[!-~]+$/.test(token)) return Promise.resolve({ authorization: `Bearer ${token}` });
      const hint = 'Set it to the output of `gcloud auth print-access-token` and nothing else.';
      return Promise.reject(
        new DumpError('CREDENTIALS_REJECTED', 'CLOUDSDK_AUTH_ACCESS_TOKEN is not a token.', { hint }),
      );
    },
    discard: () => false,
  };
}

function defaultCredentials(env: Environment, agentFor: AgentFor): Credentials {
  let client: Promise<AuthClient> | undefined;
  const issuers = new WeakMap<AuthHeaders, Promise<AuthClient>>();
  // Only the first of several concurrent failures replaces the client, so that they share one new token.
  const forget = (stale: Promise<AuthClient> | undefined): void => {
    if (client === stale) client = undefined;
  };
  return {
    async headers(signal) {
      const current = (client ??= loadClient(env, agentFor));
      try {
        const pending = current.then((each) => each.getRequestHeaders()).catch(rethrowTokenFailure);
        const headers = Object.fromEntries(await abortable(pending, signal));
        issuers.set(headers, current);
        return headers;
      } catch (error) {
        // A client whose token request hangs would make every later call wait for that same request.
        forget(current);
        throw error;
      }
    },
    discard(refused) {
      forget(issuers.get(refused));
      return true;
    },
  };
}

async function loadClient(env: Environment, agentFor: AgentFor): Promise<AuthClient> {
  const credentials = await readKeyFile(env.GOOGLE_APPLICATION_CREDENTIALS);
  const { GoogleAuth } = await import('google-auth-library');
  const auth = new GoogleAuth({
    // Without a project the library runs gcloud and asks the metadata server for one. It plays no part in tokens.
    projectId: 'unused',
    scopes: 'https://www.googleapis.com/auth/cloud-platform',
    clientOptions: { transporterOptions: { agent: (url) => agentFor(new URL(url.href)) } },
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- that warns of untrusted files, and this is the user's own.
    credentials,
  });
  try {
    const client = await auth.getClient();
    if (env.GOOGLE_CLOUD_QUOTA_PROJECT) client.quotaProjectId = env.GOOGLE_CLOUD_QUOTA_PROJECT;
    return client;
  } catch (error) {
    throw new DumpError('CREDENTIALS_MISSING', `No usable Google credentials: ${loadProblem(error)}`, {
      hint: HOW_TO_LOG_IN,
    });
  }
}

/** Read here, because the library refuses a byte order mark and quotes a damaged key file in its error. */
async function readKeyFile(path: string | undefined): Promise<JWTInput | undefined> {
  if (!path) return undefined;
  const key = parseJson(await readText(path, 'the GOOGLE_APPLICATION_CREDENTIALS file', HOW_TO_LOG_IN));
  if (isRecord(key)) return key;
  throw new DumpError('CREDENTIALS_MISSING', `The GOOGLE_APPLICATION_CREDENTIALS file ${path} is not a JSON key.`, {
    hint: HOW_TO_LOG_IN,
  });
}

function loadProblem(error: unknown): string {
  if (error instanceof SyntaxError) return "gcloud's application_default_credentials.json is not valid JSON.";
  const message = messageOf(error);
  return message.startsWith('Could not load the default credentials') ? 'none were found.' : message;
}

/** The library's errors carry the request, with its signed assertion or refresh token, so none becomes a `cause`. */
function rethrowTokenFailure(error: unknown): never {
  if (error instanceof DumpError) throw error;
  const status = dig(error, 'response', 'status');
  const answered = typeof status === 'number';
  if (answered && isTransientStatus(status)) {
    throw new RequestFailure(`the token service answered HTTP ${status}`, { transient: true });
  }
  if (!answered && dig(error, 'config') && systemCode(error)) throw networkFailure(error);
  const bare = answered ? `HTTP ${status}, from the token service or from a proxy` : messageOf(error);
  const said = oauthError(dig(error, 'response', 'data')) || bare;
  throw new DumpError('CREDENTIALS_REJECTED', `Cannot get an access token: ${excerpt(said)}`, { hint: HOW_TO_LOG_IN });
}

function oauthError(reply: unknown): string {
  return [digText(reply, 'error'), digText(reply, 'error_description')].filter(Boolean).join(': ');
}
