import type { FactRule, Verdict } from '../../diagnose/rule.js';
import { quoteConditions } from './conditions.js';

export const nodePressure: FactRule = {
  id: 'node-pressure',
  reason: 'A node is short of memory, disk space or process ids, so its kubelet evicts pods and takes no new ones.',
  remedy:
    'Find what uses it with `kubectl describe node NODE`. Set limits on that workload, or raise spec.machineType or spec.rootVolumeSize in the instance group.',
  judge: ({ nodes, nodeList, now }) =>
    nodes.flatMap((node): Verdict | [] => {
      const quoted = quoteConditions(node, nodeList?.file ?? '', /Pressure$|^OutOfDisk$/, now);
      return quoted.evidence.length > 0 ? { node: node.name, status: 'failed', ...quoted } : [];
    }),
};
