// The server draws every page. This script adds keys, and swaps pages in without reloading.
// Everything goes through one queue, so that "1 2 n" typed at speed acts on the right answers.
const FIELD = "textarea, input:not([type=hidden], [type=checkbox])";
const RENEW_EVERY = 10_000; // milliseconds between telling the server that this answer is taken
const IDLE_AFTER = 600_000; // without a key or a click, after which it is given up
const UNREACHABLE =
  "The marking server does not answer, so that was not done. If it has been restarted, " +
  "open the new address that ladder mark printed, or your own link. Copy any unsaved text first.";

const find = (selector) => document.querySelector(selector);
const isEdited = (field) => field.value !== field.defaultValue;
const isUnsaved = (element) => element.matches(FIELD) && isEdited(element);
const unsaved = () => [...document.querySelectorAll("[method=post] [id]")].filter(isUnsaved);
const savesItself = (field) => field.matches("[data-autosave]");
const here = () => find("main").dataset.address;
const seen = new Map(); // by address, the state that each page last showed
const drafts = new Map(); // by id, text in boxes that only their button saves
let queue = Promise.resolve();
let waiting = 0;
let ordered = 0; // waiting jobs that decide what a later key means, such as a move to another answer
let halted = false; // by a change that was not saved, until the marker has noticed
let dropped = ""; // keys that came while halted
let ahead = null; // the answer that is likely to come next
let swapping = false;
let click = Promise.resolve();
let active = Date.now();

class Refusal extends Error {}

function enqueue(job, inOrder = false) {
  waiting += 1;
  ordered += inOrder;
  document.body.ariaBusy = "true";
  queue = queue.then(job).catch(fail).finally(() => {
    waiting -= 1;
    ordered -= inOrder;
    document.body.ariaBusy = String(waiting > 0);
  });
}

function fail(error) {
  find("#state").textContent = "Not saved";
  announce(error instanceof Refusal ? error.message : UNREACHABLE, true);
}

function announce(text, refused) {
  halted = refused;
  dropped = "";
  find("#notice").textContent = refused ? `${text} Press Esc to carry on.` : text;
  find("#notice").classList.toggle("none", refused);
}

function drop(key) {
  if (key.length > 1) return;
  find("#notice").append(dropped ? key : ` These keys were not used: ${key}`);
  dropped += key;
}

async function load(address, options = {}, purpose = "") {
  const held = [find(".reading"), find(".reference"), ahead].filter(Boolean);
  const headers = { "Already-Held": held.map(({ id }) => id).join(" "), "Ladder-Purpose": purpose };
  const response = await fetch(address, { ...options, headers });
  const text = await response.text();
  if (!response.ok && response.status !== 409) throw new Refusal(text);
  const page = new DOMParser().parseFromString(text, "text/html");
  const sent = page.querySelector(".reading");
  const reading = held.find(({ id }) => id === sent?.id) ?? sent;
  return { page, reading, ok: response.ok };
}

// Fetch the next answer, and decode its photographs, while this one is being read.
async function lookAhead() {
  if (!find("#next")) return;
  const { reading } = await load(find("#next").href, {}, "ahead").catch(() => ({}));
  if (!reading || reading.id === find(".reading")?.id) return;
  ahead = document.adoptNode(reading);
  for (const image of ahead.querySelectorAll("img:not([loading])")) image.decode().catch(() => {});
}

// Put a box that is being typed in into the new page. If someone else has saved a comment
// meanwhile, the box shows both, so that saving it loses neither.
function carryOver(field, fresh) {
  const [theirs, text] = [fresh.defaultValue, field.value];
  const isNews = field.matches("textarea") && theirs !== field.defaultValue.trim();
  const [start, end] = [field.selectionStart, field.selectionEnd];
  field.defaultValue = theirs;
  field.value = isNews && !text.includes(theirs) ? `${theirs}\n\n${text}` : text;
  if (field.value === text) field.setSelectionRange(start, end);
  fresh.replaceWith(field);
}

// Keep what the marker has opened, focused or begun to type.
async function swap({ page, reading, ok }) {
  await click;
  const twin = ({ id }, within = document) => (id ? within.getElementById(id) : null);
  const focused = document.activeElement;
  const selection = focused.matches(FIELD) && [focused.value, focused.selectionStart, focused.selectionEnd];
  const folds = [...document.querySelectorAll("details[id]")];
  const scrolled = find(".rubric")?.scrollTop ?? 0;
  const { address, seen: state } = page.querySelector("main").dataset;
  let notice = page.querySelector("#notice").textContent;
  swapping = true;
  for (const field of unsaved()) {
    if (twin(field, page)) carryOver(field, twin(field, page));
    else if (!savesItself(field)) drafts.set(field.id, field.value);
    else if (!ok) notice += ` You wrote: ${field.value}`;
  }
  if (reading && find(".reference")?.id === page.querySelector(".reference").id) {
    if (reading !== find(".reading")) find(".reading").replaceWith(reading);
    for (const part of ["header", ".panel"]) find(part).replaceWith(page.querySelector(part));
    Object.assign(find("main").dataset, { address, seen: state });
  } else {
    find("main").replaceWith(page.querySelector("main"));
    if (reading) twin(reading).replaceWith(reading);
  }
  seen.set(address, state);
  for (const [id, text] of drafts) if (twin({ id }) && drafts.delete(id)) twin({ id }).value = text;
  for (const fold of folds) twin(fold)?.toggleAttribute("open", fold.open);
  find(".rubric")?.scrollTo(0, scrolled);
  find("main").tabIndex = -1;
  const target = twin(focused) ?? find("main");
  target.focus({ preventScroll: true });
  if (selection && target.matches(FIELD)) {
    if (target.value === selection[0]) target.setSelectionRange(selection[1], selection[2]);
    else if (!isEdited(target)) enter(target);
  }
  swapping = false;
  announce(notice, !ok);
}

// Resolves to whether every box that saves itself is saved.
async function saveBoxes() {
  const left = unsaved().find(savesItself);
  return !left || ((await sending(left.form)()) && saveBoxes());
}

async function visit(address, isNew = true) {
  if (!(await saveBoxes())) return;
  await swap(await load(address));
  if (isNew) history.pushState(null, "", here() ?? address);
  find("#state").textContent = "";
  scrollTo(0, 0);
  setTimeout(lookAhead, 150);
}

// Reads the form now, and returns the job that sends it.
function sending(form) {
  const [address, body] = [form.getAttribute("action"), new URLSearchParams(new FormData(form))];
  const fields = [...form.querySelectorAll(FIELD)].map((field) => [field, field.value]);
  return async () => {
    if (halted) return false;
    // The marker's own earlier changes may have been saved since, and are no conflict.
    if (body.has("seen") && seen.get(address)) body.set("seen", seen.get(address));
    find("#state").textContent = "Saving…";
    const reply = await load(address, { method: "POST", body });
    for (const [field, sent] of fields) {
      const [settled, text] = [reply.ok || field.matches("input[data-autosave]"), field.value];
      if (settled) Object.assign(field, { defaultValue: sent, value: text });
    }
    find("#state").textContent = reply.ok ? "Saved" : "Not saved";
    await swap(reply);
    return reply.ok;
  };
}

function enter(field) {
  field.focus();
  field.setSelectionRange(field.matches("input") ? 0 : field.value.length, field.value.length);
}

async function leave(field) {
  swapping = true;
  field.blur();
  swapping = false;
  if (savesItself(field) && isEdited(field)) await sending(field.form)();
}

const leaves = (field, { key, ctrlKey, metaKey }) =>
  key === "Escape" || (key === "Enter" && savesItself(field) && (field.matches("input") || ctrlKey || metaKey));

const MOVES = {
  ArrowLeft: ["backward", "character"],
  ArrowRight: ["forward", "character"],
  ArrowUp: ["backward", "line"],
  ArrowDown: ["forward", "line"],
  Home: ["backward", "lineboundary"],
  End: ["forward", "lineboundary"],
};

// Do what a key would have done in the focused box, had the box been there when it was pressed.
function edit({ key, text, shiftKey, ctrlKey, metaKey, altKey }) {
  const [byWord, selection] = [ctrlKey || altKey, getSelection()];
  if (key in MOVES) {
    const [direction, step] = MOVES[key];
    selection.modify(shiftKey ? "extend" : "move", direction, byWord && step === "character" ? "word" : step);
  } else if (key === "Backspace" || key === "Delete") {
    if (byWord) selection.modify("extend", key === "Delete" ? "forward" : "backward", "word");
    document.execCommand(key === "Delete" ? "forwardDelete" : "delete");
  } else if (key === "a" && (ctrlKey || metaKey)) {
    document.execCommand("selectAll");
  } else if (text || key === "Enter" || (key.length === 1 && !metaKey && (altKey || !ctrlKey))) {
    document.execCommand("insertText", false, text ?? (key === "Enter" ? "\n" : key));
  }
}

const control = (key) => find(`[data-key="${CSS.escape(key.length === 1 ? key.toLowerCase() : key)}"]`);
const isPlain = ({ ctrlKey, metaKey, altKey, repeat }) => !(ctrlKey || metaKey || altKey || repeat);

async function press(event, mayType) {
  if (halted) return drop(event.key);
  const field = mayType && document.activeElement.closest(FIELD);
  if (field) return leaves(field, event) ? leave(field) : edit(event);
  const target = isPlain(event) && control(event.key);
  if (!target) return;
  if (target.matches("a")) return visit(target.href);
  if (target.matches("button")) return sending(target.form)();
  return target.matches(FIELD) ? enter(target) : target.click();
}

function carryOn() {
  if (halted) announce("", false);
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  active = Date.now();
  if (event.isComposing) return;
  if (key === "Escape") carryOn();
  if (target.matches(FIELD)) {
    if (!leaves(target, event)) return;
    event.preventDefault();
    return target.blur();
  }
  const aimed = isPlain(event) && control(key);
  const edits = isPlain(event) || event.repeat || event.altKey || /^(a|Enter|Backspace|Delete|Arrow.*)$/.test(key);
  if (key === "Tab" || /^F\d/.test(key) || !(ordered ? edits : aimed || (waiting && key === "u"))) return;
  event.preventDefault();
  // While only saves are waiting, a box can be typed in at once.
  if (!ordered && !halted && aimed?.matches(FIELD)) return enter(aimed);
  const inOrder = Boolean(ordered || aimed?.matches("a"));
  enqueue(() => press(event, inOrder), inOrder);
});
document.addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text");
  if (ordered && !document.activeElement.matches(FIELD)) enqueue(() => press({ key: "Paste", text }, true), true);
});
document.addEventListener("focusout", ({ target }) => {
  if (!swapping && savesItself(target) && isEdited(target)) enqueue(sending(target.form));
});
document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  event.preventDefault();
  if (document.activeElement.matches(FIELD)) document.activeElement.blur();
  enqueue(sending(event.target));
});
document.addEventListener("click", (event) => {
  if (event.target.matches(".work img")) {
    return document.fullscreenElement ? document.exitFullscreen() : event.target.requestFullscreen();
  }
  // A double click counts once, since its second half may land on the page that the first brought.
  if (event.detail > 1 && event.target.closest("button:not(.item)")) return event.preventDefault();
  const link = event.target.closest("a[href^='/']:not([download])");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  enqueue(() => halted || visit(link.href), true);
});
// Leaving a box saves it. A swap in the middle of the click that left it would swallow that click.
document.addEventListener("pointerdown", ({ target }) => {
  active = Date.now();
  if (!target.closest("#notice")) carryOn();
  click = new Promise((done) => {
    for (const end of ["pointerup", "pointercancel", "contextmenu"]) {
      document.addEventListener(end, () => setTimeout(done), { once: true });
    }
    setTimeout(done, 1000);
  });
});
addEventListener("popstate", () => {
  const address = location.href;
  carryOn();
  enqueue(() => visit(address, false), true);
});
addEventListener("beforeunload", (event) => (waiting || unsaved().length) && event.preventDefault());
addEventListener("pagehide", () => {
  const left = unsaved().find(savesItself);
  if (left) navigator.sendBeacon(left.form.getAttribute("action"), new URLSearchParams(new FormData(left.form)));
  else navigator.sendBeacon(`/leave${location.search}`);
});
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
setInterval(() => {
  const renews = find(".marking") && !waiting && !document.hidden && Date.now() - active < IDLE_AFTER;
  if (renews) load(here(), {}, "renew").catch(() => {});
}, RENEW_EVERY);
seen.set(here(), find("main").dataset.seen);
history.replaceState(null, "", here());
