// A link to a case opens its fold, which a browser does not do by itself.
function unfold(fragment) {
  const target = document.getElementById(fragment.slice(1));
  if (!target?.matches("details")) return;
  target.open = true;
  target.scrollIntoView();
}

// A link to the address that the page already has changes no hash.
for (const link of document.querySelectorAll("a[href^='#']")) link.addEventListener("click", () => unfold(link.hash));
addEventListener("hashchange", () => unfold(location.hash));
unfold(location.hash);
