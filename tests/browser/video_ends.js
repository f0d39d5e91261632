/** Whether a video plays, and ends on another picture than it starts with. A busy machine drops the frames between. */
export async function endsDiffer(file) {
  const video = Object.assign(document.createElement("video"), { muted: true, preload: "auto" });
  const context = document.createElement("canvas").getContext("2d");
  const pictureAt = async (event) => {
    await new Promise((resolve, reject) => {
      video.addEventListener(event, resolve);
      video.onerror = () => reject(new Error(`The video does not play: ${video.error.message}`));
    });
    context.drawImage(video, 0, 0, 300, 150);
    return context.getImageData(0, 0, 300, 150).data;
  };
  video.src = URL.createObjectURL(file);
  document.body.append(video);
  const first = await pictureAt("loadeddata");
  video.playbackRate = 4;
  video.play().catch(() => {}); // it may end before it has said that it plays
  const last = await pictureAt("ended");
  return first.filter((value, i) => Math.abs(value - last[i]) > 60).length > 100;
}
