import { compareText } from '../support/text.js';

const ROLE_LABEL = 'k8s-io-role-';

export const CONTROL_PLANE = 'control-plane';

type Labels = Readonly<Record<string, string>> | undefined;

/** Roles as kops prints them: the labels' values, with `control-plane` last. */
export function dumpedRoles(labels: Labels): string[] {
  const values = roleLabels(labels).map(([, value]) => value);
  return values.sort((a, b) => Number(a === CONTROL_PLANE) - Number(b === CONTROL_PLANE));
}

/** Roles to act on: the labels' keys, which are there even when an older kops left the values empty. */
export function labelledRoles(labels: Labels): string[] {
  return roleLabels(labels).map(([key]) => key.slice(ROLE_LABEL.length));
}

/** Covers the spellings of both instance labels and Kubernetes node labels. */
export function isControlPlane(roles: readonly string[]): boolean {
  return roles.some((role) => [CONTROL_PLANE, 'master', 'apiserver', 'api-server'].includes(role));
}

function roleLabels(labels: Labels): [string, string][] {
  return Object.entries(labels ?? {})
    .filter(([key]) => key.startsWith(ROLE_LABEL))
    .sort(([a], [b]) => compareText(a, b));
}
