// Compute resources that help to explain a broken cluster. All are optional: a failed read becomes a gap.
import type { Target } from '../gce/api.js';
import type { Kind, Resource } from '../model/compute.js';
import { gapFromError, type Gap } from '../model/gap.js';
import type { Run } from '../run/run.js';
import { distinct } from '../support/collections.js';
import { DumpError, expectedFailure } from '../support/errors.js';
import { compareText } from '../support/text.js';
import type { Snapshot } from './snapshot.js';

export interface CloudFacts {
  /** What Google did to the cluster's machines, and its failures to create them. */
  operations: Resource<'operations'>[];
  groups: { name: string; zone: string; targetSize: number; errors: Resource<'groupErrors'>[] }[];
  /** Each backend of each of the API's load balancers. */
  health: (Resource<'poolHealth'> & { balancer: string })[];
  /** The routers on the cluster's networks. `undefined` if they could not be read. */
  routers: Resource<'routers'>[] | undefined;
  missing: Gap[];
}

type WaitFor = <T>(reading: Promise<T>) => Promise<T | DumpError>;

/** `waitFor` can put a timeout on each read. */
export async function readCloudFacts(
  { cluster, machines, uncreated }: Snapshot,
  { compute, signal }: Pick<Run, 'compute' | 'signal'>,
  waitFor: WaitFor = (reading) => reading.catch(expectedFailure),
): Promise<CloudFacts> {
  const missing: Gap[] = [];
  const attempt = async <K extends Kind>(part: string, target: Target<K>): Promise<Resource<K>[] | undefined> => {
    const found = await waitFor(compute.list(target, signal));
    if (!(found instanceof DumpError)) return found;
    missing.push(gapFromError(part, found));
    return undefined;
  };
  const read = async <K extends Kind>(part: string, target: Target<K>): Promise<Resource<K>[]> =>
    (await attempt(part, target)) ?? [];

  const zones = distinct([...machines, ...uncreated].map(({ zone }) => zone));
  const { region } = cluster;
  const readGroups = async (zone: string): Promise<CloudFacts['groups']> =>
    inParallel(
      await read(`the groups in ${zone}`, { kind: 'instanceGroupManagers', location: zone }),
      async (group) => {
        const { name, targetSize = 0 } = group;
        const errors = await read(`the errors of group ${name}`, { kind: 'groupErrors', location: zone, name });
        return [{ name, zone, targetSize, errors }];
      },
    );
  const readHealth = async (
    kind: 'poolHealth' | 'backendHealth',
    name: string,
    body: Target['body'],
  ): Promise<CloudFacts['health']> =>
    (await read(`the health of ${name}`, { kind, location: region, name, body })).map((each) => ({
      ...each,
      balancer: name,
    }));

  const [operations, groups, pools, services, routers] = await Promise.all([
    inParallel(zones, (zone) => read(`the operations in ${zone}`, { kind: 'operations', location: zone })),
    inParallel(zones, readGroups),
    read("the API's public load balancer", { kind: 'targetPools', location: region }).then((found) =>
      inParallel(found, ({ name, instances = [] }) =>
        inParallel(instances, (instance) => readHealth('poolHealth', name, { instance })),
      ),
    ),
    read("the API's internal load balancer", { kind: 'backendServices', location: region }).then((found) =>
      inParallel(found, ({ name, backends = [] }) =>
        inParallel(backends, ({ group = '' }) => readHealth('backendHealth', name, { group })),
      ),
    ),
    attempt('Cloud NAT', { kind: 'routers', location: region }),
  ]);
  missing.sort((a, b) => compareText(a.part, b.part));
  return { operations, groups, health: [...pools, ...services], routers, missing };
}

async function inParallel<T, Found>(values: T[], read: (value: T) => Promise<Found[]>): Promise<Found[]> {
  return (await Promise.all(values.map(read))).flat();
}
