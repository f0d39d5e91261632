import assert from "node:assert/strict";
import { afterEach, beforeEach, describe, mock, test } from "node:test";
import { Sync } from "../../assets/editor/sync.js";

const RETRY_MS = 2000;
const LONGEST_HOLD_MS = 5000;
const OPENED = { author: "a graph's hash", revision: 0 };

let listeners, root, sent, sync;

beforeEach(() => {
  mock.timers.enable({ apis: ["setTimeout"] });
  const stored = new Map();
  globalThis.sessionStorage = {
    getItem: (key) => stored.get(key) ?? null,
    setItem: (key, value) => stored.set(key, String(value)),
    removeItem: (key) => stored.delete(key),
  };
  listeners = new Set();
  globalThis.document = {
    addEventListener: (_, listener) => listeners.add(listener),
    removeEventListener: (_, listener) => listeners.delete(listener),
  };
  openEditor();
});

afterEach(() => mock.timers.reset());

function openEditor() {
  [root, sent] = [{ isConnected: true }, []];
  sync = new Sync(root, (message) => sent.push(message));
  assert.equal(sync.receive(OPENED), "other");
}

const answer = ({ author, revision, line }) => sync.receive({ author, revision, line });
const leftovers = () => Sync.leftover().map(({ drawing }) => drawing);
const drawings = () => sent.map(({ drawing }) => drawing);

/** Gives whether the click went through. */
function click(target, isTrusted = true) {
  const [preventDefault, stopPropagation] = [mock.fn(), mock.fn()];
  for (const listener of listeners) {
    listener({ target, isTrusted, preventDefault, stopPropagation });
  }
  // Streamlit follows its own links in a handler, so a held click must be stopped both ways.
  assert.equal(preventDefault.mock.callCount(), stopPropagation.mock.callCount());
  return preventDefault.mock.callCount() === 0;
}

function newLink() {
  const link = {
    followed: 0,
    closest: () => link,
    click() {
      if (click(link, false)) link.followed++;
    },
  };
  return link;
}

describe("an edit", () => {
  test("is sent at once, and is saved when it is answered", () => {
    assert.ok(sync.saved);
    sync.save("a", true);
    const { author: _, ...message } = sent[0];
    assert.deepEqual(message, { revision: 1, drawing: "a", tidy: true, line: null, attempt: 1 });
    assert.ok(!sync.saved);
    assert.equal(answer(sent[0]), "answer");
    assert.ok(sync.saved);
  });

  test("is repeated until it is answered, each time as a message that differs", () => {
    sync.save("a");
    mock.timers.tick(RETRY_MS - 1);
    assert.equal(sent.length, 1);
    mock.timers.tick(1);
    mock.timers.tick(RETRY_MS);
    const repeats = [1, 2, 3].map((attempt) => ({ ...sent[0], attempt }));
    assert.deepEqual(sent, repeats);
    answer(sent[0]);
    mock.timers.tick(10 * RETRY_MS);
    assert.equal(sent.length, 3);
  });

  test("is not repeated once the editor has left the page", () => {
    sync.save("a");
    root.isConnected = false;
    mock.timers.tick(10 * RETRY_MS);
    assert.deepEqual(drawings(), ["a"]);
  });

  test("waits for the answer to the one before, and then only the latest is sent", () => {
    for (const drawing of ["a", "b", "c"]) sync.save(drawing);
    assert.deepEqual(drawings(), ["a"]);
    assert.equal(answer(sent[0]), "stale");
    assert.deepEqual(drawings(), ["a", "c"]);
    assert.ok(!sync.saved);
    mock.timers.tick(RETRY_MS);
    assert.deepEqual(drawings(), ["a", "c", "c"]);
    assert.equal(answer(sent[1]), "answer");
  });
});

describe("with two graphs", () => {
  const [first, second] = [{ key: "first" }, { key: "second" }];

  test("the last edit of each is sent", () => {
    sync.save("a", false, first);
    sync.save("b", false, first);
    sync.save("c", false, second);
    assert.deepEqual(leftovers(), ["b", "c"]);
    assert.deepEqual(
      [0, 1, 2].map((turn) => answer(sent[turn])),
      ["stale", "stale", "answer"],
    );
    assert.deepEqual(drawings(), ["a", "b", "c"]);
  });

  test("the one that this tab edited earlier opens again", () => {
    sync.save("a", false, first);
    answer(sent[0]);
    sync.save("b", false, second);
    answer(sent[1]);
    assert.deepEqual([answer(sent[0]), answer(sent[0])], ["other", "stale"]);
  });
});

test("edits are saved where storage is forbidden, as in another site's frame", () => {
  const storage = Object.getOwnPropertyDescriptor(globalThis, "sessionStorage");
  const get = () => assert.fail("SecurityError");
  Object.defineProperty(globalThis, "sessionStorage", { get, configurable: true });
  try {
    openEditor();
    assert.deepEqual(leftovers(), []);
    sync.save("a");
    assert.equal(answer(sent[0]), "answer");
  } finally {
    Object.defineProperty(globalThis, "sessionStorage", storage);
  }
});

describe("an answer", () => {
  test("is stale the second time", () => {
    sync.save("a");
    assert.deepEqual([answer(sent[0]), answer(sent[0])], ["answer", "stale"]);
  });

  test("that a retry has overtaken neither saves nor sends anything", () => {
    sync.save("a");
    sync.save("b");
    mock.timers.tick(RETRY_MS);
    assert.equal(answer(sent[0]), "stale");
    assert.deepEqual(drawings(), ["a", "b"]);
    assert.ok(!sync.saved);
    assert.equal(answer(sent[1]), "answer");
    assert.equal(answer(sent[0]), "stale");
  });
});

describe("another author's sheet", () => {
  test("replaces an unsaved edit", () => {
    sync.save("a");
    assert.equal(sync.receive({ author: "another tab", revision: 1 }), "other");
    assert.ok(sync.saved);
    assert.deepEqual(leftovers(), []);
    mock.timers.tick(10 * RETRY_MS);
    assert.deepEqual(drawings(), ["a"]);
  });

  test("leaves an unsaved edit alone if it is the one already open", () => {
    sync.save("a");
    assert.equal(sync.receive(OPENED), "stale");
    assert.ok(!sync.saved);
  });

  test("opens again at a new revision", () => {
    assert.equal(sync.receive({ ...OPENED, revision: 1 }), "other");
  });

  test("opens again after an edit of it was saved", () => {
    sync.save("a");
    answer(sent[0]);
    assert.equal(sync.receive(OPENED), "other");
  });
});

describe("after a reload", () => {
  test("the latest unanswered drawing is left over, even if it was never sent", () => {
    sync.save({ nodes: [1] });
    sync.save({ nodes: [1, 2] });
    sync = new Sync(root, () => {});
    assert.deepEqual(leftovers(), [{ nodes: [1, 2] }]);
  });

  test("an answered drawing is not left over", () => {
    sync.save("a");
    answer(sent[0]);
    assert.deepEqual(leftovers(), []);
  });

  test("the earlier page counts as another author", () => {
    sync.save("a");
    const [earlier] = sent;
    openEditor();
    assert.equal(answer(earlier), "other");
  });
});

describe("a link", () => {
  test("is followed at once when all is saved", () => {
    assert.ok(click(newLink()));
  });

  test("is held until the last edit is answered, and followed once", () => {
    const link = newLink();
    sync.save("a");
    sync.save("b");
    assert.ok(!click(link));
    answer(sent[0]);
    assert.equal(link.followed, 0);
    answer(sent[1]);
    assert.equal(link.followed, 1);
    mock.timers.tick(LONGEST_HOLD_MS);
    assert.equal(link.followed, 1);
  });

  test("is followed in the end if no answer comes", () => {
    const link = newLink();
    sync.save("a");
    click(link);
    mock.timers.tick(LONGEST_HOLD_MS - 1);
    assert.equal(link.followed, 0);
    mock.timers.tick(1);
    assert.equal(link.followed, 1);
  });

  test("gives way to one that is clicked later", () => {
    const [first, second] = [newLink(), newLink()];
    sync.save("a");
    click(first);
    click(second);
    answer(sent[0]);
    assert.deepEqual([first.followed, second.followed], [0, 1]);
  });

  test("is the only thing whose click is held", () => {
    sync.save("a");
    assert.ok(click({ closest: () => null }));
    assert.ok(click(document));
  });

  test("is no longer watched once the editor has left the page", () => {
    sync.save("a");
    root.isConnected = false;
    assert.ok(click(newLink()));
    assert.equal(listeners.size, 0);
  });
});
