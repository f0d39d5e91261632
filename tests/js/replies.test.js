import assert from "node:assert/strict";
import { test } from "node:test";
import { replyTo } from "../../assets/export/replies.js";

const recorded = (...messages) => messages.map((message) => ({ message, values: {} }));

test("a click keeps the earlier choice where that was recorded, and else gives it up", () => {
  const replies = recorded(
    { node: 0, pair: [0, 0] },
    { node: 0, pair: [0, 1] },
    { node: 1, pair: [0, 0] },
    { node: 1, pair: [0, 1] },
    { node: 2, pair: [0, 0] },
  );
  const earlier = { node: 0, pair: [0, 1] };
  assert.equal(replyTo(replies, { node: 1, at: 5 }, earlier), replies[3]);
  assert.equal(replyTo(replies, { node: 2 }, earlier), replies[4]);
  assert.equal(replyTo(replies, { node: 3 }, earlier), undefined);
});

test("null answers any value, but an exact reply comes first", () => {
  const replies = recorded({ places: null }, { places: [4] });
  assert.equal(replyTo(replies, { places: [4] }, {}), replies[1]);
  assert.equal(replyTo(replies, { places: [4, 5] }, { places: [4] }), replies[0]);
});

test("a message about something else gets no reply", () => {
  assert.equal(replyTo(recorded({ node: 1 }), { epoch: 1 }, { node: 1 }), undefined);
});
