// jsdom has no modal dialogs and no layout.
HTMLDialogElement.prototype.showModal = function () {
  this.open = true;
};
HTMLDialogElement.prototype.close = function () {
  this.open = false;
};
Element.prototype.scrollIntoView = () => {};
HTMLElement.prototype.showPopover = function () {
  this.style.display = "block";
};
