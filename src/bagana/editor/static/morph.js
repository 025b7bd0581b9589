// Updates a region in place, so that focus, typing, clicks and playback are not interrupted.

const shown = new WeakMap();

export function morph(region, html) {
  if (shown.get(region) === html) return;
  shown.set(region, html);
  const template = document.createElement("template");
  template.innerHTML = html;
  morphChildren(region, template.content);
}

// Whether a field holds typing that the server has not been sent.
export const isUnsent = field => field.value !== field.defaultValue && field.value !== field.sent;

function morphChildren(parent, fresh) {
  const olds = [...parent.childNodes], news = [...fresh.childNodes];
  olds.slice(news.length).forEach(old => old.remove());
  news.forEach((node, place) => {
    const old = olds[place];
    if (!old) parent.append(node);
    else if (!isSame(old, node)) old.replaceWith(node);
    else if (node.nodeType !== Node.ELEMENT_NODE) old.nodeValue = node.nodeValue;
    else if (!node.dataset.picture) morphElement(old, node);
  });
}

function isSame(old, node) {
  const name = each => [each.nodeName, each.getAttribute?.("id"), each.dataset?.picture].join();
  return name(old) === name(node);
}

function morphElement(old, node) {
  const stated = field => field.defaultValue ?? field.querySelector("[selected]")?.value;
  const isField = old.matches("input, select, textarea"), { value } = node;
  const isTyping = old === document.activeElement && old.matches("input, textarea") && isUnsent(old);
  const takesServerValue = isField && !isTyping && (old.dataset.do || stated(old) !== stated(node));
  for (const name of old.getAttributeNames()) {
    if (!node.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  }
  for (const { name, value } of node.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  morphChildren(old, node);
  if (takesServerValue) Object.assign(old, { value, sent: undefined });
}
