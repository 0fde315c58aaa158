// A scrolling list that keeps only the rows near the window in the document. Rows come in blocks:
// a block far from view is an empty box of the height that it had, or is expected to have.
import { el } from "../dom.js";

const BLOCK = 40;
const MARGIN_PX = 900;

export class Pane {
  #blocks = [];
  #pinned = null;

  /** `drawRow(row)` makes a row's element, and `paint(block)` brings a drawn block up to date. */
  constructor(node, { drawRow, paint, rowHeight }) {
    Object.assign(this, { node, drawRow, paint, rowHeight });
    this.observer = new IntersectionObserver((entries) => entries.forEach((entry) => this.#crossed(entry)), { root: node, rootMargin: `${MARGIN_PX}px` });
  }

  setRows(rows) {
    this.rows = rows;
    this.observer.disconnect();
    this.#blocks = Array.from({ length: Math.ceil(rows.length / BLOCK) }, (_, index) => {
      const block = el("div", { role: "none" });
      block.style.height = `${Math.min(BLOCK, rows.length - index * BLOCK) * this.rowHeight}rem`;
      this.observer.observe(block);
      return block;
    });
    this.node.replaceChildren(...this.#blocks);
  }

  #crossed({ target: block, isIntersecting, boundingClientRect: { height } }) {
    if (isIntersecting) this.#fill(this.#blocks.indexOf(block));
    else if (block.firstChild && block !== this.#pinned && height) {
      block.style.height = `${height}px`;
      block.replaceChildren();
    }
  }

  #fill(index) {
    const block = this.#blocks[index];
    if (!block || block.firstChild) return;
    block.append(...this.rows.slice(index * BLOCK, (index + 1) * BLOCK).map(this.drawRow));
    block.style.height = "";
    this.paint(block);
  }

  repaint() {
    for (const block of this.#blocks) if (block.firstChild) this.paint(block);
  }

  /** Draw the rows around one, and return its element. It stays in the document until the next call. */
  hold(row) {
    const index = Math.floor(row / BLOCK);
    for (const near of [row - BLOCK / 2, row + BLOCK / 2, row]) this.#fill(Math.floor(near / BLOCK));
    this.#pinned = this.#blocks[index];
    return this.#pinned?.children[row % BLOCK];
  }

  /** Scroll just enough to show an element with some context, or centre it if it is far away. */
  reveal(element) {
    const [box, view] = [element.getBoundingClientRect(), this.node.getBoundingClientRect()];
    const context = Math.min(96, view.height / 4);
    const [above, below] = [box.top - view.top - context, Math.min(box.bottom, box.top + view.height / 2) - view.bottom + context];
    const needed = above < 0 ? above : Math.max(0, below);
    this.node.scrollTop += Math.abs(needed) > context * 1.5 ? box.top - view.top - view.height / 3 : needed;
  }
}
