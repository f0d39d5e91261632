// A graph on which a tap chooses the node that an impulse starts from.

import { Plane } from "../plane/plane.js";
import { Colouring } from "../widgets/colouring.js";

export class SourcePlane extends Plane {
  source = null;
  colouring = new Colouring(this, ["square", "Impulse"]);

  constructor(label, send) {
    super(label);
    this.send = send;
    this.lassoButton.remove();
  }

  /** The source takes the place of the training nodes as the one square. With none, taps select. */
  showSource(scene, node) {
    this.show(scene);
    this.source = node;
    this.squares = Uint8Array.from({ length: scene.count }, (_, other) => other === node);
  }

  tap(x, y) {
    const node = this.nodeAt(x, y, 12);
    if (this.source === null) super.tap(x, y);
    else if (node >= 0) this.send({ node });
  }
}
