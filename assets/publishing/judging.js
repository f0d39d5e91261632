// @ts-check
// Whether an answer is right. A test holds it to typed_numbers.py and judging.py in gnnviz/lessons.

/**
 * @typedef {object} Question
 * @property {string[]} right the choices, or the number as it is written
 * @property {?number} number
 * @property {number} within
 * @property {(string | number | null)[]} replies what each is to; null is any other answer
 */

const PLAIN = /^(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/;
const FRACTION = /^(?:(\d+) +)?([\d.,]+) ?\/ ?([\d.,]+)$/;
const GROUPED = /^[1-9]\d{0,2}([ ,.'])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?$/;
/** @type {Record<string, string>} */
const SAME = { "−": "-", "–": "-", "⁄": "/", "÷": "/", "’": "'", "٫": "." };

/** Unicode has each script's digits in a row from 0. @param {string} digit */
function digitOf(digit) {
  const code = digit.codePointAt(0) ?? 0;
  let first = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(first - 1))) first--;
  return `${(code - first) % 10}`;
}

/** @param {string} text */
function decimals(text) {
  const separator = GROUPED.exec(text)?.[1];
  const spellings = separator ? [text, text.replaceAll(separator, "")] : [text];
  const pointed = spellings.map((spelling) => spelling.replaceAll(",", "."));
  return pointed.filter((each) => PLAIN.test(each)).map(Number);
}

/** Empty if it is no number. 1,500 has two. @param {string} typed */
export function readings(typed) {
  if (/[²³¹⁰-⁹]/.test(typed)) return [];
  const text = typed
    .replace(/(?=[¼-¾⅐-⅞])/g, " ")
    .normalize("NFKC")
    .replace(/./gu, (letter) => SAME[letter] ?? letter)
    .replace(/\p{Nd}/gu, digitOf)
    .toLowerCase()
    .trim()
    .replace(/^[=≈~ ]+/, "");
  const scale = (text.startsWith("-") ? -1 : 1) * (text.endsWith("%") ? 0.01 : 1);
  const bare = text.replace(/^[-+]|%$/g, "").trim();
  const [fraction, whole = "0", above, below] = FRACTION.exec(bare) ?? [];
  const found = fraction
    ? decimals(above).flatMap((a) => decimals(below).map((b) => Number(whole) + a / b))
    : decimals(bare);
  return found.filter(Number.isFinite).map((number) => scale * number);
}

/**
 * @param {Question} question @param {string} prediction a choice, or a number as it was typed
 * @returns {{right: boolean, reply: number}} the reply's place, or −1
 */
export function judge({ right, number, within, replies }, prediction) {
  const inPercent = right[0]?.endsWith("%") && !prediction.includes("%");
  const typed = readings(prediction).map((n) => (inPercent && Math.abs(n) > 1 ? n / 100 : n));
  /** @param {string | number | null} wanted */
  const means = (wanted) => {
    if (typeof wanted !== "number") return wanted === prediction;
    /** @param {number} n */
    const allowed = (n) =>
      Math.max(within * (1 + 1e-9), 1e-6 * Math.abs(n), 1e-6 * Math.abs(wanted));
    return typed.some((n) => Math.abs(n - wanted) <= allowed(n));
  };
  if ([...right, number].some(means)) return { right: true, reply: -1 };
  const own = replies.findIndex(means);
  return { right: false, reply: own < 0 ? replies.indexOf(null) : own };
}
