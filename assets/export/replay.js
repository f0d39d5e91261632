// A view with its data as one web page, which plays without the server.

async function base64(bytes) {
  const packed = new Blob([bytes]).stream().pipeThrough(new CompressionStream("gzip"));
  const blob = await new Response(packed).blob();
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.onload = resolve;
    reader.readAsDataURL(blob);
  });
  return reader.result.split(",")[1];
}

/** @param {Uint8Array[]} payloads the view's, then its scenes' */
export async function replay(folder, view, payloads) {
  const response = await fetch(new URL(`replays/${view}`, folder));
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  const data = await Promise.all(payloads.map(base64));
  return new Blob([(await response.text()).replace("@data@", data.join(" "))], {
    type: "text/html",
  });
}
