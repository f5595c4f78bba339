import type { Cluster } from '../../model/cluster.js';
import type { Member } from '../../model/node.js';
import { listGroupErrors } from '../../model/remedies.js';
import { excerpt } from '../../support/text.js';
import { failed, ok, warning, type Answer, type DoctorRule } from './check.js';

export const neverCreated: DoctorRule = {
  id: 'never-created',
  judge: ({ machines, uncreated, cluster }) => [
    ...machines.map(({ instanceName }) => ({ ...ok('The machine exists.'), node: instanceName })),
    ...uncreated.map((member) => ({ ...judgeUncreated(member, cluster), node: member.instanceName })),
  ],
};

function judgeUncreated(member: Member, cluster: Cluster): Answer {
  const { currentAction = 'unset', errors } = member.membership;
  const remedy = listGroupErrors(member, cluster);
  // Google's messages name the instance, which would keep equal findings apart.
  const met = errors.join('; ').replaceAll(member.instanceName, 'INSTANCE');
  if (met) return failed(`Its group cannot create the machine: ${excerpt(met, 600)}`, remedy);
  return warning(`The machine does not exist, and its group's current action is ${excerpt(currentAction)}.`, remedy);
}
