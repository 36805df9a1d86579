// The file in hand, which is the queue's next unless one is selected, and the keys that answer it.
import { colour, dot, make, percent } from "../reports.js";
import { button, counted, emptyState, fileName, hint, key, meter, onKeys, row, sentence, spacer } from "../ui.js";
import { UNREADABLE } from "./library.js";

// Files that fit no class teach a class of their own, which then takes in their likes.
const OTHER = "other", KEYED = 9;

export function reviewPanel(library, signal) {
  const { project, api } = library, element = make("aside", { id: "review", class: "panel" });
  let asked = null, askedAmong = 0, heard = false, choices = [], busy = false, listening = false, drawn = null;
  const inHand = () => library.selected ?? asked;
  const guess = () => library.classes[library.labels[inHand()]] ?? OTHER;

  // Keys are ignored until the next file shows, so that none is answered unseen.
  async function settle(request) {
    if (busy || inHand() == null || !library.ready) return;
    const queued = library.selected == null;
    busy = element.ariaBusy = true;
    try {
      await request(inHand());
      if (queued) [asked, listening] = [null, true];
    } finally {
      busy = false;
      await show();
      element.ariaBusy = null;
    }
  }

  const answer = (label) => settle(async (number) => {
    await project.change(() => api.post("/answer", { number, label }));
    await library.retaught;
  });
  const skip = () => library.selected == null && settle(async (number) => library.take(await api.post("/skip", { number })));
  const replay = () => {
    heard ||= library.selected == null;
    if (inHand() != null) library.previews.play(inHand());
  };
  const similar = () => inHand() != null && library.showSimilar(inHand());

  function choice(name, share, number) {
    const index = library.classes.indexOf(name), tint = index < 0 ? "var(--faint)" : colour(index);
    const node = button("", () => answer(name), { class: name === guess() ? "choice guess" : "choice" });
    node.append(key(number), make("span", {}, dot(tint), name), ...share == null ? [] : [meter(share, tint), percent(share)]);
    return node;
  }

  function answering(scores) {
    const classes = library.classes.filter((name) => name !== OTHER), likely = (name) => scores.get(name) ?? 0;
    // With few classes each keeps its key. With many, the likeliest get one.
    choices = [OTHER, ...classes.length > KEYED ? classes.sort((a, b) => likely(b) - likely(a)).slice(0, KEYED) : classes];
    const field = make("input", { placeholder: "Another or a new class", "aria-label": "Another or a new class", list: "class-names", required: "" });
    const confirm = button("", () => answer(guess()), { class: "primary confirm" });
    confirm.append(make("span", {}, library.labels[inHand()] < 0 ? `File it under “${OTHER}”` : `Yes, ${guess()}`), key("Enter"));
    return [
      confirm,
      make("div", { class: "choices" }, ...choices.slice(1).map((name, index) => choice(name, scores.get(name), index + 1)), choice(OTHER, scores.get(OTHER), 0)),
      make("form", { submit(event) { event.preventDefault(); answer(field.value); } },
        field, make("datalist", { id: "class-names" }, ...library.classes.map((value) => make("option", { value })))),
    ];
  }

  function withKey(text, name, work) {
    const node = button(text, work, { class: "quiet" });
    node.append(key(name));
    return node;
  }

  function remarkOn(number, queued) {
    if (library.errors[number]) return sentence(library.errors[number]);
    if (!library.ready) return "Teach two classes, and it gets a label.";
    if (library.labels[number] < 0) return "It seems to fit none of the classes.";
    return queued ? "Your answer here teaches the most." : "An answer makes it an example.";
  }

  function nothingInHand() {
    if (!library.ready) {
      return emptyState("sound", "Nothing is taught yet", "With two classes, these files get labels. Until then you can browse them and find similar ones.",
        make("a", { class: "button primary", href: `#${project.id}/teach` }, "Teach"));
    }
    return library.reading ? emptyState("search", "Reading", "The queue fills as files arrive.")
      : emptyState("check", "The queue is empty", "Every file that was read has been answered or skipped.");
  }

  async function show() {
    if (busy) return;
    // As files stream in, better questions come. They replace this one seldom, and never once it has been heard.
    const count = library.labels.length, outgrown = !heard && count > askedAmong && (count > 4 * askedAmong || !library.reading);
    if (asked == null || outgrown || library.taught.has(asked) || !library.ready) [asked, askedAmong, heard] = [library.queue[0] ?? null, count, listening];
    const number = inHand(), queued = library.selected == null, looks = [number, queued, number ?? library.reading, library.classes, library.taught.size, library.sure[number]].join();
    if (looks === drawn) return;
    drawn = looks;
    if (number == null) return element.replaceChildren(nothingInHand());
    const answerable = library.ready && library.labels[number] !== UNREADABLE;
    const scores = answerable ? new Map(await api.post("/scores", { number })) : null;
    if (looks !== drawn) return;
    const name = library.names[number], focused = element.contains(document.activeElement);
    element.replaceChildren(
      row(make("h2", {}, queued ? "Review queue" : "Selected file"), spacer(), make("span", { class: "soft", id: "answered" }, counted(library.taught.size, "answer"))),
      hint(remarkOn(number, queued)),
      make("button", { class: "in-hand", title: name, click: replay }, library.previews.picture(number), make("span", {}, fileName(name))),
      ...scores ? answering(scores) : [],
      row(withKey("Similar", "S", similar), spacer(), queued ? withKey("Skip", "N", skip) : withKey("Queue", "Q", () => library.select(null))));
    if (focused) element.querySelector(".confirm")?.focus();
    if (queued && listening) replay();
    listening = false;
    library.queue.forEach((next) => library.previews.get(next));
  }

  library.addEventListener("change", show);
  library.addEventListener("select", () => {
    listening = library.selected == null;
    show();
  });
  // An answer that is undone comes back to the head of the queue.
  project.addEventListener("taught", async () => {
    if (busy) return;
    await library.retaught;
    asked = null;
    show();
  }, { signal });
  const answerShown = (event, label) => !event.repeat && !element.ariaBusy && label != null && answer(label);
  onKeys(signal, {
    Enter: (event) => answerShown(event, guess()),
    digit: (event, number) => answerShown(event, choices[number]),
    " ": replay, s: similar, n: skip, q: () => library.select(null),
  });
  show();
  return element;
}
