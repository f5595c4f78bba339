// The files under NODE/state that rules read, described in docs/formats.md.

export const STATE_FILES = {
  df: 'state/df',
  timedatectl: 'state/timedatectl',
  clock: 'state/clock.json',
  certificates: 'state/certificates.json',
} as const;

export interface ClockReading {
  /** The node's time, in UTC. */
  time: string;
  /** How far the node's clock is ahead of the collector's. */
  offsetSeconds: number;
  /** The true offset is within this much of `offsetSeconds`. */
  uncertaintySeconds: number;
}

export interface CertificateDates {
  /** The file on the node. A bundle gives an entry for each of its certificates. */
  path: string;
  subject: string;
  isCa: boolean;
  notBefore: string;
  notAfter: string;
}
