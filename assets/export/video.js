// Records an animation from its first frame to its last.

import { el } from "../core/dom.js";
import { raster } from "./capture.js";

const RATE = 15;
const REST_FRAMES = 12;
const LONGEST_SECONDS = 20;
const TYPES = ["video/mp4;codecs=avc1", "video/webm"];

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Frames are drawn first and then played to the recorder, which goes by the clock.
 * @param {(share: number) => void} progress
 * @returns {Promise<Blob>}
 */
export async function record(element, player, progress) {
  const mimeType = TYPES.find((type) => window.MediaRecorder?.isTypeSupported(type));
  if (!mimeType) throw new Error("This browser cannot record a video.");
  const { position, playing, last } = player;
  const count = Math.max(
    1,
    Math.ceil(RATE * Math.min(LONGEST_SECONDS, last / player.framesASecond)),
  );
  const stills = [];
  let canvas;
  for (let frame = 0; frame <= count; frame++) {
    if (!element.isConnected) throw new Error("The picture left the page.");
    player.seek((last * frame) / count);
    await sleep(0);
    canvas = await raster(element, 1.5);
    stills.push(await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.95)));
    progress((0.7 * frame) / count);
  }
  player.seek(position);

  const screen = el("canvas", { width: canvas.width, height: canvas.height });
  const recorder = new MediaRecorder(screen.captureStream(), { mimeType, videoBitsPerSecond: 8e6 });
  const recorded = new Promise((resolve) => {
    recorder.ondataavailable = ({ data }) => resolve(data);
  });
  const reel = [...stills, ...Array(REST_FRAMES).fill(stills.at(-1))];
  recorder.start();
  const began = performance.now();
  for (const [frame, still] of reel.entries()) {
    const bitmap = await createImageBitmap(still);
    screen.getContext("2d").drawImage(bitmap, 0, 0);
    bitmap.close();
    progress(0.7 + (0.3 * frame) / reel.length);
    await sleep(began + (1000 * (frame + 1)) / RATE - performance.now());
  }
  recorder.stop();
  player.play(playing);
  return recorded;
}
