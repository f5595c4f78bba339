import type { FactRule, Verdict } from '../../diagnose/rule.js';
import { isBooting, isLeaving } from '../../facts/nodes.js';
import { quoteConditions } from './conditions.js';

export const nodeNotReady: FactRule = {
  id: 'node-not-ready',
  reason: 'A node is not Ready.',
  remedy:
    "Its condition gives the kubelet's reason. If the kubelet has stopped reporting, read the end of the node's kubelet.log and its serial console.",
  judge: ({ nodes, nodeList, now }) =>
    nodes.flatMap((node): Verdict | [] => {
      const { name, registration } = node;
      if (!registration || !nodeList) return [];
      const { evidence, seen } = quoteConditions(node, nodeList.file, /^(Ready|NetworkUnavailable)$/, now);
      if (registration.ready && evidence.length === 0) return [];
      return {
        node: name,
        status: isBooting(node, now) || isLeaving(node) ? 'warning' : 'failed',
        evidence:
          evidence.length > 0 ? evidence : [{ file: nodeList.file, text: `${name} is registered, and not Ready` }],
        seen,
      };
    }),
};
