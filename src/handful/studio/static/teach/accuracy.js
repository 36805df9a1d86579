// How well the examples tell the classes apart: the figure, the confusions and the likely slips.
import { colour, dot, make, percent } from "../reports.js";
import { button, dialog, fileName, hint } from "../ui.js";

const MOST_CONFUSIONS = 3, MOST_MISFILED = 2;

export function accuracyOf(project, previews) {
  const { accuracy, confusions, misfiled, ready } = project.taught;
  if (accuracy == null) {
    return [make("p", { id: "accuracy", class: "soft" }, "–"),
      hint(ready ? "A class needs two examples before it can be tested." : "Give two classes an example each, and Handful starts to learn.")];
  }
  const named = (name) => make("strong", {}, dot(colour(project.classIndex(name))), name);
  const confusion = ({ label, taken_for: other, count }) => make("li", {},
    make("span", {}, named(label), " taken for ", named(other)), make("span", { class: "soft" }, `${count}×`));
  const slip = ({ id, source, label, resembles }) => {
    const move = () => {
      document.querySelector("dialog")?.close();
      return project.edit("/examples/move", { ids: [id], label: resembles });
    };
    return make("li", {},
      make("button", { class: "slip", "aria-label": `Play ${fileName(source)}`, click: () => previews.play(id) }, previews.picture(id)),
      make("span", { class: "file" }, make("small", {}, fileName(source)), `In ${label}, but like `, named(resembles)),
      button("Move", move, { title: `Move it to ${resembles}` }));
  };
  const listed = (most, mostSlips) => make("ul", { class: "confusions" },
    confusions.length ? "" : make("li", {}, "No class is taken for another."),
    ...confusions.slice(0, most).map(confusion), ...misfiled.slice(0, mostSlips).map(slip));
  const more = confusions.length > MOST_CONFUSIONS || misfiled.length > MOST_MISFILED;
  return [
    make("div", { class: "headline" }, make("p", { id: "accuracy" }, percent(accuracy)),
      more ? button("All confusions", () => dialog("Confusions", listed()), { class: "quiet" }) : ""),
    hint("Each example is tested on a classifier that has not seen it."),
    listed(MOST_CONFUSIONS, MOST_MISFILED),
  ];
}
