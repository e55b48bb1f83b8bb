/**
 * Makes a double click, or a held key, press a control once.
 *
 * A press often puts something else under the pointer: the next row of a list, the next question, or whatever lay
 * behind a dialog. The control may even be the same element with a new meaning. So the page as a whole drops the
 * repeat, and no control has to remember to.
 */
export function pressOnce() {
  const controls =
    "button, a, summary, label, input[type=checkbox], input[type=radio], [role=option], [role^=menuitem]";
  const drop = (event: Event) => {
    if (!(event.target instanceof Element && event.target.closest(controls))) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const click = (event: MouseEvent) => {
    if (event.detail > 1) drop(event);
  };
  const keydown = (event: KeyboardEvent) => {
    if (event.repeat && (event.key === "Enter" || event.key === " ")) drop(event);
  };
  addEventListener("click", click, true);
  addEventListener("keydown", keydown, true);
}
