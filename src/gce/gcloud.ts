// What gcloud knows: its login and its project. Its output holds secrets, and is never shown.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { dig, digText, parseJson } from '../support/collections.js';
import { bounded } from '../support/deadline.js';
import { formatDuration } from '../support/duration.js';
import type { Environment } from '../support/environment.js';
import { systemCode } from '../support/errors.js';
import { excerpt } from '../support/text.js';

/** Shorter than the request timeout, so that the error blames gcloud if it hangs. */
const ANSWER_MS = 25_000;
const NOT_INSTALLED = 'gcloud is not on PATH';

/** Left to itself, gcloud spends seconds on looking for a metadata server, which we ask for a token ourselves. */
const WITHOUT_METADATA = { CLOUDSDK_CORE_CHECK_GCE_METADATA: 'false' };

export interface GcloudLogin {
  token: string;
  account: string | undefined;
  project: string | undefined;
}

export class Gcloud {
  readonly #env: Environment;
  readonly #signal: AbortSignal;
  #login: Promise<GcloudLogin> | undefined;

  constructor(env: Environment, runSignal: AbortSignal) {
    this.#env = { ...env, CLOUDSDK_CORE_DISABLE_PROMPTS: '1' };
    this.#signal = runSignal;
  }

  /** gcloud takes a second to start, so its answer is kept until a `fresh` one is asked for. */
  login({ fresh = false } = {}): Promise<GcloudLogin> {
    if (fresh || !this.#login) this.#login = this.#readLogin(fresh);
    return this.#login;
  }

  /** It has a project even when its login has lapsed. On a GCE machine, that is the machine's. */
  async project(): Promise<string | undefined> {
    const given = this.#env.CLOUDSDK_CORE_PROJECT;
    if (given) return given;
    const login = await this.login().catch(() => undefined);
    const project = login?.project ?? (await this.#run(['config', 'get-value', 'project']).catch(() => undefined));
    this.#signal.throwIfAborted();
    return project?.trim() || undefined;
  }

  async #readLogin(fresh: boolean): Promise<GcloudLogin> {
    const refresh = fresh ? ['--force-auth-refresh'] : [];
    const reply = parseJson(
      await this.#run(['config', 'config-helper', '--format=json', ...refresh], WITHOUT_METADATA),
    );
    const token = digText(reply, 'credential', 'access_token')?.trim();
    if (!token) throw new Error('gcloud gave no token');
    const properties = dig(reply, 'configuration', 'properties');
    const impersonated = digText(properties, 'auth', 'impersonate_service_account')?.split(',').at(-1);
    return {
      token,
      account: impersonated ?? digText(properties, 'core', 'account'),
      project: digText(properties, 'core', 'project'),
    };
  }

  #run(args: string[], defaults: Environment = {}): Promise<string> {
    const reason = (): Error => new Error(`gcloud did not answer within ${formatDuration(ANSWER_MS)}`);
    return bounded({ signal: this.#signal, deadline: { ms: ANSWER_MS, reason } }, async (signal) => {
      if (!this.#env.PATH) throw new Error(NOT_INSTALLED);
      const running = promisify(execFile)('gcloud', args, { env: { ...defaults, ...this.#env }, signal });
      running.child.stdin?.end();
      const { stdout } = await running.catch((error: unknown) => {
        if (systemCode(error) === 'ENOENT') throw new Error(NOT_INSTALLED);
        // The first paragraph is the cause, and the rest is advice.
        const said = /^ERROR: (?:\(\S+\) )?(.*)/m.exec(digText(error, 'stderr') ?? '')?.[1];
        throw new Error(said ? `gcloud says: ${excerpt(said).replace(/\.$/, '')}` : 'gcloud failed');
      });
      return stdout;
    });
  }
}
