// Runs after web/flame_graph.js when a browser opens the file that flame.c writes, and replaces the
// still picture with a FlameGraph that fills the window.
{
  const file = document.documentElement;
  const picture = /** @type {SVGElement} */ (file.querySelector(".flame"));
  const graph = new FlameGraph();
  const heading = [...file.querySelectorAll("#heading, #selection")].map((text) => {
    text.remove();
    return FlameGraph.html("p", { id: text.id }, text.textContent ?? "");
  });
  graph.element.prepend(...heading);
  graph.show(picture, picture.dataset.search ?? "");

  const viewport = document.createElementNS(file.namespaceURI, "foreignObject");
  for (const element of [file, viewport]) {
    element.setAttribute("width", "100%");
    element.setAttribute("height", "100%");
  }
  file.removeAttribute("viewBox");
  file.appendChild(viewport).append(graph.element);
  graph.focus();
}
