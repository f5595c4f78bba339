import { readFirewalls } from '../access/doctor/diagnose.js';
import { examine } from '../access/doctor/examine.js';
import type { Evidence } from '../access/doctor/verdict.js';
import { hostOfMachine } from '../access/host.js';
import { findGateways } from '../access/plan.js';
import type { Run } from '../dump/run.js';
import type { NodeStage } from './collect-nodes.js';
import type { Settings } from './settings.js';
import { briefly, type Survey } from './survey.js';

/** Asks the doctor about a node that SSH could not reach. The firewall rules are read only once one is. */
export function unreachableExplainer(
  { snapshot, project }: Survey,
  settings: Settings,
  run: Run,
): NodeStage['explain'] {
  let rules: Promise<Evidence['firewalls'] | undefined> | undefined;
  const evidence = {
    cluster: run.cluster,
    project,
    ourKeys: settings.identity.publicKeys,
    privateKeyFile: undefined,
    port: settings.sshPort,
    hasGateway:
      Boolean(settings.jumpHost || settings.proxyCommand) ||
      findGateways(snapshot.machines.map(hostOfMachine)).length > 0,
  };
  return async ({ machine }, serial) => {
    if (!machine) return [];
    // Only an abort rejects here, and the run reports that itself.
    const firewalls = await (rules ??= briefly(readFirewalls(Promise.resolve(snapshot), run.compute), run).catch(
      () => undefined,
    ));
    if (!firewalls) return [];
    const findings = examine({ machines: [{ ...machine, serial }], absentees: [] }, { ...evidence, firewalls });
    return findings
      .filter(({ status }) => status === 'failed' || status === 'warning')
      .map(({ check, reason }) => `${check}: ${reason}`);
  };
}
