// Files that the user chooses, or drops on the page.
import { fieldsOf } from "./controls.js";
import { byId, tell } from "./page.js";
import { act } from "./server.js";

// Chromium reports an empty folder as a dismissed chooser, unless the choice replaces some file.
const PLACEHOLDER = new File([], "placeholder");

function holdPlace({ target }) {
  if (!target.webkitdirectory) return;
  const held = new DataTransfer();
  held.items.add(PLACEHOLDER);
  target.files = held.files;
}

function upload(action, fields, chosen) {
  const files = [...chosen].filter(file => !file.webkitRelativePath.includes("/."));
  const [folder] = files[0]?.webkitRelativePath.split("/") ?? [];
  const { mostBytes, mostFiles } = document.body.dataset;
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  if (files.length > mostFiles || bytes > mostBytes) {
    const most = `${Number(mostFiles).toLocaleString("en")} files and ${mostBytes / 1e6} MB`;
    tell([`That is too much to send at once. The limits are ${most}. For more, use bagana train.`], true);
  } else if (files.length) act(action, { ...fields, folder }, files);
  else tell(["That folder is empty. Choose one that has tunes in it."], true);
}

function dropped(event) {
  const items = [...event.dataTransfer.items].filter(item => item.kind === "file");
  if (!items.length) return;
  event.preventDefault();
  if (items.some(item => item.webkitGetAsEntry()?.isDirectory)) {
    tell(["Drop files, not a folder. To learn from a folder, press Style, then Choose a folder."], true);
    return;
  }
  const field = byId(byId("style-dialog").open ? "learn-files" : "open-files");
  upload(field.dataset.do, fieldsOf(field), event.dataTransfer.files);
}

export function listenToFiles() {
  document.addEventListener("change", ({ target }) => {
    if (target.type !== "file") return;
    if (target.files.length || target.webkitdirectory) upload(target.dataset.do, fieldsOf(target), target.files);
    target.value = "";
  });
  document.addEventListener("click", holdPlace);
  document.addEventListener("dragover", event => event.preventDefault());
  document.addEventListener("drop", dropped);
}
