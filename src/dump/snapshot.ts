import type { Cluster } from '../model/cluster.js';
import type { Gap } from '../model/gap.js';
import type { Machine, Member } from '../model/node.js';
import type { DumpError } from '../support/errors.js';

/** A cluster's resources, read once. The dump, the doctor and log collection all work from this. */
export interface Snapshot {
  cluster: Cluster;
  /** Sorted by name. */
  machines: Machine[];
  /** The members that have no instance, sorted by name. */
  uncreated: Member[];
  /** Those of the region that could be read. */
  zones: string[];
  subnets: string[];
  vpc: string | undefined;
  gaps: ComputeGap[];
}

/** A gap that keeps its error, because some jobs cannot go on without the part and must throw it. */
export interface ComputeGap extends Gap {
  /** Set if the part is a whole zone. */
  zone?: string;
  error: DumpError;
}

export function emptySnapshot(cluster: Cluster, gaps: ComputeGap[] = []): Snapshot {
  return { cluster, machines: [], uncreated: [], zones: [], subnets: [], vpc: undefined, gaps };
}

export function computeGap(part: string, error: DumpError, zone?: string): ComputeGap {
  return { part, reason: error.message, zone, error };
}

/** Whether all was read and no member was found, as happens with a wrong name or region. */
export function isEmpty({ machines, uncreated, gaps }: Snapshot): boolean {
  return machines.length + uncreated.length + gaps.length === 0;
}

/** The snapshot's gaps. A cluster with no machines at all counts as one, since the name or region may be wrong. */
export function gapsIn(snapshot: Snapshot): Gap[] {
  if (!isEmpty(snapshot)) return snapshot.gaps;
  const { name, project, region } = snapshot.cluster;
  const reason = `none of cluster ${name} was found in ${project}/${region}. Check the name and the region`;
  return [{ part: 'the machines', reason }];
}
