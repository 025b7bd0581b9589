// The controls of a page of pieces or tunes.
document.getElementById("print")?.addEventListener("click", () => print());

// Each checkbox's id is a class of the book.
for (const choice of document.querySelectorAll(".tools input")) {
  const show = () => document.getElementById("book").classList.toggle(choice.id, choice.checked);
  const follow = () => {
    if (choice.id === "fingers-alone" && location.hash === "#fingers") choice.checked = true;
    show();
  };
  choice.addEventListener("change", show);
  addEventListener("hashchange", follow);
  // The browser may restore a choice after a reload.
  addEventListener("pageshow", follow);
  follow();
}

for (const box of document.querySelectorAll(".command")) {
  const [code, button] = box.children;
  button.addEventListener("click", async () => {
    getSelection().selectAllChildren(code);
    // A browser may refuse. The command is then selected, for the reader to copy.
    button.textContent = await navigator.clipboard?.writeText(code.textContent).then(() => "Copied", () => "") || "Selected";
  });
  button.addEventListener("blur", () => (button.textContent = "Copy"));
}

// In a notebook, the frame takes the height of its page.
if (frameElement && document.querySelector(".in-notebook")) {
  const fit = () => (frameElement.style.height = `${document.documentElement.offsetHeight + 1}px`);
  new ResizeObserver(fit).observe(document.body);
}
