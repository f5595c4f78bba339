// The route that a collection would take to a machine, and whether the firewall leaves that one open.
import { parseJumpHost } from './jump-host.js';
import { findGateways } from './plan.js';
import type { ConnectionOptions } from './proxy-command.js';
import { IAP_RANGE } from '../gce/iap/refusals.js';
import type { Firewall } from '../model/compute.js';
import type { Machine } from '../model/node.js';
import { DumpError } from '../support/errors.js';
import { admits, namesOf, openingsOf, type Openings, type Source } from './firewalls.js';
import { covers, parseRanges, subtract } from './ip-ranges.js';

/** Only Google's health checks and IAP come from these. */
const GOOGLES = parseRanges(['35.191.0.0/16', '130.211.0.0/22', '209.85.152.0/22', '209.85.204.0/22', IAP_RANGE]);
/** Nothing comes from these to a public IPv4 address. */
const NOT_THE_INTERNET = parseRanges(['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10', '::/0']);

export type Route =
  | { kind: 'public' | 'iap' }
  | { kind: 'jump'; through: Machine[] }
  /** From a place that we do not know: a proxy command, a host that is not the cluster's, or inside the network. */
  | { kind: 'own' | 'inside' };

/** As `dump` chooses, which passes over a jump host that it cannot reach. */
export function routePlanner(
  machines: Machine[],
  firewalls: Firewall[] | DumpError,
  { iap, proxyCommand, jumpHost, sshPort = 22 }: ConnectionOptions,
): (machine: Machine) => Route {
  if (iap || proxyCommand) return () => ({ kind: iap ? 'iap' : 'own' });
  const direct = ({ publicAddress }: Machine): Route => ({ kind: publicAddress ? 'public' : 'inside' });
  if (jumpHost) {
    const { host } = parseJumpHost(jumpHost);
    const given = machines.find(({ name, publicAddress, privateAddress }) =>
      [name, publicAddress, privateAddress].includes(host),
    );
    return (machine) =>
      !given ? { kind: 'own' } : machine === given ? direct(machine) : { kind: 'jump', through: [given] };
  }
  // No rule at all is what a Shared VPC looks like from here.
  const mayBeOpen = ({ instance }: Machine): boolean =>
    firewalls instanceof DumpError ||
    firewalls.length === 0 ||
    openingsOf(instance, firewalls, sshPort).sources.some(isOnTheInternet);
  const through = findGateways(machines).flatMap((name) =>
    machines.filter((machine) => machine.name === name && mayBeOpen(machine)),
  );
  return (machine) => (machine.publicAddress || through.length === 0 ? direct(machine) : { kind: 'jump', through });
}

/** `ownNames` are the tags and service accounts of the cluster's machines, which kops' inner rules always allow. */
export function isOpen(route: Route, openings: Openings, ownNames: ReadonlySet<string>): boolean {
  const { sources } = openings;
  switch (route.kind) {
    case 'public':
      return sources.some(isOnTheInternet);
    case 'iap':
      return covers(
        sources.flatMap(({ ranges = [] }) => ranges),
        parseRanges([IAP_RANGE]),
      );
    case 'jump':
      return route.through.some(({ instance }) => admits(openings, instance));
    default:
      // A proxy command may well be a tunnel through IAP.
      return (
        sources.some((source) => isOutsider(source, ownNames)) ||
        (route.kind === 'own' && isOpen({ kind: 'iap' }, openings, ownNames))
      );
  }
}

export function ownNamesOf(machines: Machine[]): Set<string> {
  return new Set(machines.flatMap(({ instance }) => namesOf(instance)));
}

/** kops also lets in its own pods, by their range. */
function isOutsider({ text, rule, ranges }: Source, ownNames: ReadonlySet<string>): boolean {
  return ranges ? !rule.startsWith('pod-cidrs-to-') && subtract(ranges, GOOGLES).length > 0 : !ownNames.has(text);
}

function isOnTheInternet({ ranges = [] }: Source): boolean {
  return subtract(ranges, [...GOOGLES, ...NOT_THE_INTERNET]).length > 0;
}
