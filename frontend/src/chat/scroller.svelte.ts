/** How near the end, in pixels, counts as being there. */
const slack = 8;

/** Keeps the end of a growing list in view, but only for as long as the user stays there. */
export class Scroller {
  #box?: HTMLElement;
  #top = 0;

  following = $state(true);

  attach = (box: HTMLElement) => {
    this.#box = box;
    const notice = () => this.#notice(box);
    const growth = new ResizeObserver(() => {
      // A scroll event can come after the growth that it should have stopped.
      notice();
      if (this.following) this.follow();
    });
    for (const element of [box, ...box.children]) growth.observe(element);
    box.addEventListener("scroll", notice, { passive: true });
    // What the user unfolds or steps through must stay where it is, not push itself out of view.
    box.addEventListener("click", ({ target }) => {
      if (target instanceof Element && target.closest("[aria-expanded], [aria-label=Versions]")) this.following = false;
    });
    return () => growth.disconnect();
  };

  /** Brings one element into view, and stays with it. */
  reveal = (element: HTMLElement) => {
    this.following = false;
    element.scrollIntoView({ block: "center" });
  };

  follow() {
    this.following = true;
    if (!this.#box) return;
    this.#box.scrollTop = this.#box.scrollHeight;
    this.#top = this.#box.scrollTop;
  }

  /** Call before adding above. The returned function puts the same content back under the user's eyes. */
  keepPlace(): () => void {
    const box = this.#box;
    const fromEnd = box ? box.scrollHeight - box.scrollTop : 0;
    return () => box?.scrollTo({ top: box.scrollHeight - fromEnd });
  }

  #notice({ scrollTop, scrollHeight, clientHeight }: HTMLElement) {
    if (scrollHeight - scrollTop - clientHeight <= slack) this.following = true;
    else if (scrollTop < this.#top) this.following = false;
    this.#top = scrollTop;
  }
}
