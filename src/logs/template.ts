// A message without its names, numbers and ids. Templates are what is counted, and compared between nodes.

const LONGEST_TEMPLATE = 240;
/** Addresses, ids, times and generated names nearly all have a digit. */
const WORD_WITH_A_DIGIT = /(?<![\w.-])[a-zA-Z_.-]*\d[\w.-]*/g;
/** The values by which structured logs name an object. */
const NAMED_OBJECT = /\b(pod|node|object|name|namespace|key|path|\w+(?:Name|ID|UID))=\\*"[^"]*"/g;
/** As in `node "nodes-a"`. */
const QUOTED_NAME = /\\*"[a-z][\w.]*[-/][\w./-]+\\*"/g;

export function templateOf(message: string): string {
  return message
    .slice(0, 2 * LONGEST_TEMPLATE)
    .replace(NAMED_OBJECT, '$1=*')
    .replace(QUOTED_NAME, '*')
    .replace(WORD_WITH_A_DIGIT, '*')
    .slice(0, LONGEST_TEMPLATE)
    .trim();
}
