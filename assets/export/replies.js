// @ts-check
// Answers a view's messages without Python, from what gnnviz/library/replies.py recorded.

/**
 * @typedef {Record<string, unknown>} Message
 * @typedef {{message: Message, values?: object}} Reply in whose message, null stands for anything
 */

/** @param {unknown} a @param {unknown} b */
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/**
 * The reply that fits the message, and keeps the most of the earlier choices.
 * @param {Reply[]} replies
 * @param {Message} message
 * @param {Message} earlier
 * @returns {Reply | undefined}
 */
export function replyTo(replies, message, earlier) {
  const wanted = { ...earlier, ...message };
  let [best, most] = [/** @type {Reply | undefined} */ (undefined), -1];
  for (const reply of replies) {
    const entries = Object.entries(reply.message);
    const asked = entries.filter(([key]) => key in message);
    const fits = asked.every(([key, value]) => value === null || same(value, message[key]));
    const kept = entries.filter(([key, value]) => same(value, wanted[key])).length;
    if (asked.length && fits && kept > most) [best, most] = [reply, kept];
  }
  return best;
}
