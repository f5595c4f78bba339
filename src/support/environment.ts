import { homedir } from 'node:os';
import { join } from 'node:path';

export type Environment = Readonly<Record<string, string | undefined>>;

/** The library's one look at the process. */
export function environmentOf({ env }: { env?: Environment }): Environment {
  return env ?? process.env;
}

export function expandHome(path: string, env: Environment): string {
  return path.startsWith('~/') ? join(env.HOME || homedir(), path.slice(2)) : path;
}
