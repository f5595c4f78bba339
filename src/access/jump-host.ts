import { DumpError } from '../support/errors.js';

interface JumpAddress {
  user: string | undefined;
  host: string;
  port: number | undefined;
}

/** Reads `[USER@]HOST[:PORT]`, as `ssh -J` takes it. An IPv6 address goes in brackets. */
export function parseJumpHost(text: string): JumpAddress {
  const [, user, ipv6, name, port] = /^(?:(\w[\w.@-]*)@)?(?:\[([\da-f:.]+)]|(\w[\w.-]*))(?::(\d+))?$/i.exec(text) ?? [];
  const host = ipv6 ?? name;
  if (host && Number(port ?? 22) >= 1 && Number(port ?? 22) <= 65_535)
    return { user, host, port: port ? Number(port) : undefined };
  throw new DumpError('USAGE', `"${text}" is not a valid jump host.`, {
    hint: "Give an instance's name, or [USER@]HOST[:PORT] with an IPv6 address in brackets.",
  });
}
