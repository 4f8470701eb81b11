// Zoom, search and keys for a flame graph file. The measures are those of flame_svg.cpp.
(() => {
  "use strict";
  const ROW = 18, HEADER = 62, FOOTER = 30, LETTER = 7.3, NARROWEST = 0.5;

  // Frames come in the document before their children, from left to right.
  function readFrames(layer) {
    const path = [];
    const formsOf = new Map();
    return Array.from(layer.children, (element) => {
      const [title, rect, label] = element.children;
      const [name, figures] = title.textContent.split("\n");
      const depth = Number(element.dataset.depth);
      const left = parseFloat(rect.getAttribute("x"));
      const width = parseFloat(rect.getAttribute("width"));
      const share = element.dataset.share === undefined ? width : 100 * element.dataset.share;
      if (element.dataset.names) formsOf.set(name, [name, ...element.dataset.names.split("\n")]);
      const forms = formsOf.get(name) ?? [name];
      const frame = { element, rect, label, name, forms, figures, depth, left, width, share, parent: path[depth - 1] };
      path[depth] = frame;
      return frame;
    });
  }

  const shorten = (forms, pixels) => fittingName(forms, (pixels - 6) / LETTER);

  class FlameGraph {
    constructor(svg) {
      this.svg = svg;
      this.layer = this.part("frames");
      this.frames = readFrames(this.layer);
      if (this.frames.length === 0) return;
      this.leastHeight = Number(svg.getAttribute("height"));
      this.zoomed = this.current = this.frames[0];
      svg.classList.add("live");
      this.listen();
      this.layOut();
    }

    part(name) {
      return this.svg.querySelector("." + name);
    }

    listen() {
      const byElement = new Map(this.frames.map((frame) => [frame.element, frame]));
      const frameAt = (event) => byElement.get(event.target.closest(".frame"));
      this.layer.addEventListener("click", (event) => this.zoom(frameAt(event) ?? this.zoomed));
      this.layer.addEventListener("mouseover", (event) => this.describe(frameAt(event) ?? this.current));
      this.layer.addEventListener("focus", () => this.select(this.current));
      this.layer.addEventListener("keydown", (event) => this.press(event));
      this.part("reset").addEventListener("click", () => this.zoom(this.frames[0]));
      this.part("search").addEventListener("input", (event) => this.search(event.target.value));
      // Laying out changes the height, so it waits a frame.
      new ResizeObserver(() => requestAnimationFrame(() => this.layOut())).observe(this.part("backdrop"));
    }

    pixels() {
      return 0.98 * this.svg.getBoundingClientRect().width;
    }

    layOut() {
      const pixels = this.pixels();
      if (pixels === 0) return;
      const zoomed = this.zoomed;
      const callers = new Set();
      for (let frame = zoomed.parent; frame; frame = frame.parent) callers.add(frame);
      let rows = 1;
      for (const frame of this.frames) {
        const isCaller = callers.has(frame);
        frame.inside = frame === zoomed || Boolean(frame.parent?.inside);
        const width = isCaller ? 1 : frame.width / zoomed.width;
        frame.shown = isCaller || (frame.inside && width * pixels >= NARROWEST);
        frame.element.setAttribute("display", frame.shown ? "inline" : "none");
        if (!frame.shown) continue;
        const x = (isCaller ? 0 : (100 * (frame.left - zoomed.left)) / zoomed.width) + "%";
        frame.element.classList.toggle("caller", isCaller);
        frame.rect.setAttribute("x", x);
        frame.rect.setAttribute("width", 100 * width + "%");
        frame.label.setAttribute("x", x);
        frame.label.textContent = shorten(frame.forms, width * pixels);
        rows = Math.max(rows, frame.depth + 1);
      }
      const height = Math.max(this.leastHeight, HEADER + rows * ROW + FOOTER);
      this.svg.setAttribute("height", height);
      if (!this.svg.classList.contains("icicle")) this.part("plot").setAttribute("y", height - FOOTER);
    }

    zoom(frame) {
      this.zoomed = frame;
      this.svg.classList.toggle("zoomed", frame.depth > 0);
      this.layOut();
      this.select(frame);
    }

    select(frame) {
      this.current.element.classList.remove("current");
      this.current = frame;
      frame.element.classList.add("current");
      this.describe(frame);
    }

    describe(frame) {
      const room = Math.max(this.pixels() - (frame.figures.length + 2) * LETTER, 20 * LETTER);
      this.part("details").textContent = `${shorten(frame.forms, room)}: ${frame.figures}`;
    }

    search(query) {
      const matches = matcher(query);
      let share = 0;
      for (const frame of this.frames) {
        const isMatch = query !== "" && frame.depth > 0 && matches(frame.name);
        // Time under a match is counted once, however many more matches it has.
        if (isMatch && !frame.parent.counted) share += frame.share;
        frame.counted = isMatch || Boolean(frame.parent?.counted);
        frame.element.classList.toggle("match", isMatch);
      }
      const bound = this.svg.classList.contains("pruned") ? "at least " : "";
      this.part("matched").textContent = query === "" ? "" : `Matched: ${bound}${share.toFixed(1)}%`;
    }

    neighbour(key) {
      const current = this.current;
      const shown = this.frames.filter((frame) => frame.shown);
      const row = shown.filter((frame) => frame.depth === current.depth);
      if (key === "ArrowLeft") return row[row.indexOf(current) - 1];
      if (key === "ArrowRight") return row[row.indexOf(current) + 1];
      if ((key === "ArrowUp") === this.svg.classList.contains("icicle")) return current.parent;
      return shown.filter((frame) => frame.parent === current).sort((a, b) => b.width - a.width)[0];
    }

    press(event) {
      if (event.altKey || event.ctrlKey || event.metaKey) return;
      if (event.key.startsWith("Arrow")) {
        this.select(this.neighbour(event.key) ?? this.current);
        this.current.rect.scrollIntoView({ block: "nearest" });
      } else if (event.key === "Enter" || event.key === " ") {
        this.zoom(this.current);
      } else if (event.key === "Escape") {
        this.zoom(this.frames[0]);
      } else if (event.key === "/") {
        this.part("search").focus();
      } else {
        return;
      }
      event.preventDefault();
    }
  }

  for (const svg of document.querySelectorAll("svg.flame:not(.live)")) new FlameGraph(svg);
})();
