import { dig, digList, digText, isRecord } from '../support/collections.js';

/** As Kubernetes reads a `LabelSelector`: an empty one matches everything, and an absent one nothing. */
export function matchesSelector(selector: unknown, labels: Record<string, unknown>): boolean {
  if (!isRecord(selector)) return false;
  const wanted = Object.entries(isRecord(selector.matchLabels) ? selector.matchLabels : {});
  return (
    wanted.every(([key, value]) => labels[key] === value) &&
    digList(selector, 'matchExpressions').every((expression) => {
      const key = digText(expression, 'key') ?? '';
      const [exists, isIn] = [Object.hasOwn(labels, key), digList(expression, 'values').includes(labels[key])];
      const answers = { In: isIn, NotIn: !isIn, Exists: exists, DoesNotExist: !exists };
      return dig(answers, digText(expression, 'operator') ?? '') === true;
    })
  );
}
